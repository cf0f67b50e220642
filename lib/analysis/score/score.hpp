#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/score/evidence.hpp"
#include "analysis/score/scaling.hpp"
#include "analysis/score/spec.hpp"
#include "analysis/score/strays.hpp"
#include "results/row.hpp"
#include "stats/median.hpp"
#include "stats/shift.hpp"
#include "support/error.hpp"

namespace mpibench::analysis {

/// From good to bad.
enum class Ruling { pass, too_close, fail };

/// A geometric mean across launches. The interval is missing where there was only one.
struct Mean {
  double value = 0;
  std::optional<stats::Estimate> interval;
};

/// The figure that `convert` makes of a mean cost.
template <class Convert>
Mean converted(const stats::Shift& cost, Convert convert) {
  const double value = convert(cost.value);
  if (cost.degrees_of_freedom == 0) return {value, {}};
  const stats::Estimate interval = cost.interval();
  const auto [low, high] = std::minmax({convert(interval.low), convert(interval.high)});
  return {value, stats::Estimate{value, low, high}};
}

struct LimitResult {
  std::string point;
  /// The spec's key: "max_us", "launches".
  std::string key;
  std::string unit;
  double bound = 0;
  Ruling ruling = Ruling::fail;
  /// Of the part that has the worst launch.
  std::optional<Mean> figure;
  std::optional<Shortfall> gap;
  /// The share of the launches that may miss it.
  double tolerate = 0;
  std::int64_t launches = 0, misses = 0;
  /// Where the rows are links. A launch misses if one of its links does.
  std::int64_t links = 0, missed_links = 0;
  std::optional<LaunchFigure> worst = {};
};

struct PointScore {
  std::string point;
  /// Its share of all weights.
  double weight = 0;
  const Metric* metric = nullptr;
  std::optional<Mean> figure;
  /// Over the reference: above 1 is better.
  std::optional<Mean> speedup;
  std::optional<Shortfall> gap;
  /// What the figure was measured on.
  std::set<JobSize> jobs = {};
  /// What the reference's was, if that is not the same.
  std::set<JobSize> unlike_jobs = {};
  /// Whether the systems ran jobs of several sizes, of which these are the ones that all ran.
  bool spans_jobs = false;
  /// Whether it is left out of the score, because the tools disagree on it.
  bool left_out = false;
};

/// Something that a reader has to know before trusting a system's results.
struct Flag {
  enum class Kind {
    differs,
    varies,
    warning,
    untimed,
    contradicts,
    copy,
    withheld,
    folders,
    tools,
    disagreement,
    unrecorded
  };
  Kind kind = Kind::differs;
  /// A column or setting, a warning's code, a status, or a cause.
  std::string name;
  std::set<std::string> values, wanted;
  /// The system that has the `wanted` values (nothing: the spec), or the scenario that varies.
  std::optional<std::string> source;
  /// A warning is on so many of the selected rows, or a status on so many of all rows.
  std::int64_t rows = 0, of_rows = 0;
  /// Whether it rules out a decision, because the system did not run what was asked.
  bool blocking = false;
  /// The point of the spec that it is about, if it is about one.
  std::string point;
  /// Where scenarios differ: the keys in which they do.
  struct Key {
    std::string name;
    std::set<std::string> values, wanted, benchmarks;
  };
  std::vector<Key> keys = {};
  /// The first row that contradicts itself.
  const results::Row* row = nullptr;
};

struct Placing {
  std::int64_t rank = 0;
  /// Whether it is surely ahead of all that rank below it.
  bool clear_lead = false;
};

struct SystemScore {
  std::string name;
  SiteKey site;
  bool is_reference = false;
  /// The launches that count towards its results.
  std::vector<results::Launch> launches;
  std::vector<LimitResult> limits;
  std::vector<PointScore> points;
  std::vector<Flag> flags;
  /// The weighted geometric mean of the speedups. A system that lacks one of them has no score.
  std::optional<Mean> score;
  std::optional<Placing> placing;
  /// From the spec.
  std::optional<double> cost;
  /// The score over the cost, as a share of the best such quotient.
  std::optional<Mean> for_the_money;
  std::optional<Placing> money_placing;
  std::vector<Strays> strays;

  bool has_gap() const;
  std::int64_t count(Ruling ruling) const;
  bool blocked() const;
  bool has(Flag::Kind kind) const;
};

struct Scores {
  /// The best first, and those without a score last.
  std::vector<SystemScore> systems;
  /// Whether the order is sure. Empty where fewer than two systems have a score.
  std::optional<bool> decided, money_decided;
  std::vector<Scaling> scalings;
  /// The names in the spec's `cost` that are no system's.
  std::vector<std::string> unused_costs;

  /// The reference's own limits, under any setting, count only if it is the one system.
  ExitCode exit_code() const;
};

/// They point into the dataset. Throws InputError if the reference is not in the dataset.
Scores score(const Spec& written, const Dataset& dataset);

}  // namespace mpibench::analysis
