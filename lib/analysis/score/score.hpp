#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/score/evidence.hpp"
#include "analysis/score/spec.hpp"
#include "results/row.hpp"
#include "stats/median.hpp"
#include "support/error.hpp"

namespace mpibench::analysis {

/// From good to bad.
enum class Ruling { pass, too_close, fail };

/// A geometric mean across launches. The interval is missing where there was only one.
struct Mean {
  double value = 0;
  std::optional<stats::Estimate> interval;
};

struct LimitResult {
  std::string point;
  /// The spec's key: "max_us", "launches".
  std::string key;
  std::string unit;
  double bound = 0;
  Ruling ruling = Ruling::fail;
  /// Of the worst of the measurements that the point selects.
  std::optional<Mean> figure;
  std::optional<Shortfall> gap;
  /// Which of several parts, and which link, was the worst.
  std::optional<Part> worst_part;
  const results::Row* worst_link = nullptr;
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
    unrecorded
  };
  Kind kind = Kind::differs;
  /// A column or setting, a warning's code, or a status.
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
  std::optional<std::int64_t> rank;
  /// Whether it is surely ahead of all that rank below it.
  bool clear_lead = false;

  std::int64_t count(Ruling ruling) const;
  bool blocked() const;
  bool has(Flag::Kind kind) const;
};

struct Scores {
  /// The best first, and those without a score last.
  std::vector<SystemScore> systems;
  /// Whether the order is sure. Empty where fewer than two systems have a score.
  std::optional<bool> decided;

  /// The reference's own limits count only if it is the one system.
  ExitCode exit_code() const;
};

/// They point into the dataset. Throws InputError if the reference is not in the dataset.
Scores score(const Spec& written, const Dataset& dataset);

}  // namespace mpibench::analysis
