#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/contest.hpp"
#include "analysis/score/spec.hpp"

namespace mpibench::analysis {

using results::Site;

/// One of the measurements that a spec's point selects, identified alike on all systems.
struct Part {
  /// Leaves out a link's pair of hosts, since all pairs are one part, judged by the worst; and the
  /// keys that only choose ranks, since the rank counts themselves are compared.
  std::string params;
  std::int64_t bytes = 0;
  std::string method;
  /// 0 unless the point spans a sweep of rank counts.
  std::int64_t ranks = 0;

  std::strong_ordering operator<=>(const Part&) const = default;
};

std::vector<const Result*> selected(const Site& site, const SpecPoint& point);
/// What the point selects at any of the sites, measured or not.
std::set<Part> parts_of(const SpecPoint& point, std::span<const Site> sites,
                        const results::Catalogue& catalogue);

/// Why a system has no figure for a point. A gap in one launch is enough: leaving out a bad
/// launch's row would otherwise improve the result.
struct Shortfall {
  enum class Kind { missing, missing_in_some, other_settings, other_team, not_ok, no_metric };
  Kind kind = Kind::missing;
  /// The row that is not ok, lacks the metric, or was run in the part's place.
  const results::Row* row = nullptr;
  std::int64_t lacking = 0, due = 0;
  const Metric* metric = nullptr;
  /// The part that has no figure, if the point has several.
  std::optional<Part> part;
};

/// What one system shows for one point.
struct Showing {
  /// For each part, the worst row of each launch, in order. Empty with a `gap`.
  std::map<Part, std::vector<const Result*>> parts;
  std::optional<Shortfall> gap;
};

Showing showing_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                   const std::set<Part>& parts, const Metric& metric);

}  // namespace mpibench::analysis
