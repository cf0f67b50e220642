#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/score/spec.hpp"
#include "analysis/site.hpp"
#include "results/row.hpp"
#include "stats/median.hpp"
#include "support/error.hpp"

namespace mpibench::analysis {

/// From good to bad.
enum class Ruling { pass, too_close, fail };

/// A geometric mean across launches. The interval is missing where there was only one.
struct Figure {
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
  std::optional<Figure> figure;
  /// Why there is no figure, or which measurement was the worst.
  std::string note;
};

struct PointScore {
  std::string point;
  /// Its share of all weights.
  double weight = 0;
  const Metric* metric = nullptr;
  std::optional<Figure> figure;
  /// Over the reference: above 1 is better.
  std::optional<Figure> speedup;
  std::string note;
};

/// Something that a reader has to know before trusting a system's results.
struct Flag {
  std::string text;
  /// Whether it rules out a decision, because the system did not run what was asked.
  bool blocking = false;
};

struct SystemScore {
  std::string name;
  Site site;
  bool is_reference = false;
  std::int64_t launches = 0;
  std::vector<LimitResult> limits;
  std::vector<PointScore> points;
  std::vector<Flag> flags;
  /// The weighted geometric mean of the speedups. A system that lacks one of them has no score.
  std::optional<Figure> score;
  std::optional<std::int64_t> rank;
  /// Whether it is surely ahead of all that rank below it.
  bool clear_lead = false;

  std::int64_t count(Ruling ruling) const;
  bool blocked() const;
};

struct Scores {
  /// The best first, and those without a score last.
  std::vector<SystemScore> systems;
  /// Whether the order is sure. Empty where fewer than two systems have a score.
  std::optional<bool> decided;

  /// The reference's own limits count only if it is the one system.
  ExitCode exit_code() const;
};

/// Throws InputError if the reference, or a weighted point of it, is not in the rows.
Scores score(const Spec& spec, std::span<const results::Row> rows);

}  // namespace mpibench::analysis
