#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/curve.hpp"
#include "analysis/score/spec.hpp"
#include "analysis/site.hpp"

namespace mpibench::analysis {

/// The rows that came back from one system.
struct Submission {
  Site site;
  /// The system's name, with the library if it came with several.
  std::string name;
  RowRefs rows;
  /// The launch of each `run_id`, from 0. A run made with --resume completes the one before it.
  std::map<std::string, std::int64_t> launch_of;
  /// The launches of each `scenario_hash`.
  std::map<std::string, std::set<std::int64_t>> scenarios;
  std::int64_t launches = 0;
};

std::vector<Submission> submissions_of(std::span<const results::Row> rows);

/// One of the measurements that a point selects, told in a way that is the same on all systems.
struct Part {
  /// Without a link's pair: all pairs are one part, judged by the worst.
  std::string params;
  std::int64_t bytes = 0;
  std::string method;
  /// 0 unless the point spans a sweep of rank counts.
  std::int64_t ranks = 0;

  std::strong_ordering operator<=>(const Part&) const = default;

  std::string label() const;
};

/// What the point selects in any of the submissions, measured or not.
std::set<Part> parts_of(const SpecPoint& point, std::span<const Submission> submissions);

/// What one system shows for one point.
struct Showing {
  /// For each part, the worst row of each launch, in order. Empty with a `gap`.
  std::map<Part, RowRefs> parts;
  /// Why there is no figure. A gap in one launch is enough: leaving out a bad launch's row would
  /// otherwise improve the result.
  std::string gap;
};

Showing showing_of(const Submission& submission, const SpecPoint& point,
                   const std::set<Part>& parts, const Metric& metric);

}  // namespace mpibench::analysis
