#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/score/evidence.hpp"

namespace mpibench::analysis {

/// One test on all systems, at every job size that they ran.
struct Scaling {
  struct Stop {
    JobSize job;
    std::int64_t launches = 0;
    /// The launches' geometric mean, and their range.
    double value = 0, low = 0, high = 0;
    /// One of its rows.
    const results::Row* row = nullptr;
  };
  /// Between these two, the figure gets far worse than the larger job explains.
  struct Collapse {
    Stop from, to;
  };
  struct Line {
    /// The site's, with the ranks per node if it has several lines.
    std::string name;
    SiteKey site;
    /// The smallest job first.
    std::vector<Stop> stops;
    std::optional<Collapse> collapse;
  };
  /// A limit of the spec on the same metric, at one job size or at all.
  struct Bound {
    double value = 0;
    std::optional<std::int64_t> count;
  };

  std::string test, benchmark;
  const Metric* metric = nullptr;
  /// Otherwise the jobs go by their ranks, as where nodes are not recorded.
  bool by_nodes = true;
  std::vector<Line> lines;
  std::vector<Bound> bounds;
  /// Why tools can't be compared here, if they can't.
  std::string disagreement;

  std::int64_t count(const JobSize& job) const { return by_nodes ? job.nodes : job.ranks; }
  /// The nodes, or the ranks, of all stops.
  std::set<std::int64_t> counts() const;
};

/// One for each test of the spec. Points that differ only in ranks and nodes are one test.
std::vector<Scaling> scalings_of(const Spec& spec, std::span<const Site> sites,
                                 const results::Catalogue& catalogue);

/// Without a spec: each imported test, at the smallest and the largest size that most jobs ran.
std::vector<Scaling> scalings_of_imports(const Dataset& dataset);

}  // namespace mpibench::analysis
