#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/series.hpp"
#include "analysis/site.hpp"
#include "results/row.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {

using Methods = std::vector<std::string>;
using RowRefs = std::vector<const results::Row*>;

/// A row's time. Without an interval it is given a wide one, so that only large gaps count.
stats::Estimate time_of(const results::Row& row);

/// One size of a series, as one or more launches measured it.
struct Point {
  std::int64_t bytes = 0;
  std::vector<RowRefs> launches;

  /// The method's row in each launch that has one.
  RowRefs rows(const std::string& method) const;
  bool has(const std::string& method) const { return !rows(method).empty(); }
  Methods measured(const Methods& methods) const;

  // These need methods that the point has.

  double time_us(const std::string& method) const;
  /// The time of `method` over that of `other`, compared within each launch. Over several
  /// launches the interval is what holds across them.
  stats::Estimate ratio(const std::string& method, const std::string& other) const;
  bool clearly_slower(const std::string& method, const std::string& other) const;
  std::string fastest(const Methods& methods) const;
};

/// One series at one site. It points into the rows that it was made from.
struct Curve {
  Site site;
  SeriesKey series;
  std::int64_t nodes = 0;
  /// What a user can choose from, the baseline first: no references, no twins, nothing invalid.
  Methods choices;
  /// The choices that need no new data layout, or all of them if there is no such choice.
  Methods drop_in;
  /// Methods that delivered wrong data in some launch.
  std::set<std::string> invalid;
  /// The measured rows of each launch.
  std::vector<RowRefs> launches;
  /// By size. A size added by refinement counts if most of the refined launches have it.
  std::vector<Point> points;
};

/// In the order of their first rows.
std::vector<Curve> curves_of(std::span<const results::Row> rows);

}  // namespace mpibench::analysis
