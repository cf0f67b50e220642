#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mpibench/value.hpp"
#include "results/row.hpp"

namespace mpibench::analysis {

/// A column that can be limited or scored.
struct Metric {
  std::string_view column;
  /// Null for one of the `figures`.
  results::Row::Number results::Row::*member;
  std::string_view limit_key;
  std::string_view unit;
  /// Whether it is a rate that is taken over the mean rank's time, and not the slowest rank's.
  bool over_rank_mean = false;

  bool is_time() const { return limit_key.starts_with("max"); }
  results::Row::Number of(const results::Row& row) const;
  /// Whether the row has a figure that can be judged.
  bool is_in(const results::Row& row) const {
    return member != nullptr ? of(row) > 0.0 : of(row) >= 0.0;
  }
  /// Grows as the figure gets worse. Ratios of figures are differences of these.
  double cost(double figure) const;
  double cost(const results::Row& row) const { return cost(of(row).value_or(1)); }
  double figure(double cost) const;
};

inline constexpr auto metrics = std::to_array<Metric>({
    {"median_us", &results::Row::median_us, "max_us", "µs"},
    {"rank_mean_us", &results::Row::rank_mean_us, "max_rank_mean_us", "µs rank mean"},
    {"p99_us", &results::Row::p99_us, "max_p99_us", "µs p99"},
    {"mb_per_s", &results::Row::mb_per_s, "min_mb_per_s", "MB/s"},
    {"messages_per_s", &results::Row::messages_per_s, "min_messages_per_s", "msg/s"},
    {"bus_mb_per_s", &results::Row::bus_mb_per_s, "min_bus_mb_per_s", "MB/s bus"},
    {"overlap", nullptr, "min_overlap", "% overlap"},
});
inline constexpr Metric bus_by_rank_mean{"bus_mb_per_s", &results::Row::bus_mb_per_s,
                                         "min_bus_mb_per_s", "MB/s bus, by rank mean", true};

struct Limit {
  const Metric* metric = nullptr;
  double bound = 0;
  /// The column that stands in for the metric's, if one does.
  const Metric* judged_by = nullptr;

  const Metric& column() const { return judged_by != nullptr ? *judged_by : *metric; }
};

/// The rows that a [[point]] selects, and what it asks of them.
struct SpecPoint {
  std::string name;
  Place place;
  std::string benchmark;
  std::optional<std::string> method;
  std::optional<std::int64_t> bytes;
  std::optional<std::int64_t> ranks, nodes;
  /// An empty value stands for the default, which results leave out.
  results::Pairs params;

  double weight = 0;
  /// What the score goes by.
  const Metric* metric = metrics.data();
  std::vector<Limit> limits;
  std::optional<std::int64_t> launches;
  /// The share of the launches that may miss a limit.
  double tolerate = 0;
  /// Why the tools that measured it can't be compared here. It then has no part in the score.
  std::string disagreement;

  /// What it selects, apart from ranks and nodes: "osu_allreduce 8 B".
  std::string test() const;
  /// Never a size added by refinement; a twin or a reference only if `method` names it.
  bool selects(const results::Row& row) const;
  /// The same, on any ranks and nodes.
  bool selects_anywhere(const results::Row& row) const;
};

/// docs/reference/score.md defines the file.
struct Spec {
  /// The name of the system that scores 1, or empty for limits alone.
  std::string reference;
  Place reference_place;
  /// Values that every launch must have, by column name. They override those of the reference.
  results::Pairs expected;
  /// The columns that may differ between systems.
  std::set<std::string> may_differ;
  std::vector<SpecPoint> points;
  /// What each system costs, by its name in lower case and with `_` for `-`.
  std::map<std::string, double> costs;
};

/// `source` names the text in errors, which are InputErrors.
/// A `reference` replaces that of the text.
Spec parse_spec(std::string_view text, const std::string& source,
                const std::string& reference = {});

}  // namespace mpibench::analysis
