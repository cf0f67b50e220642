#pragma once

#include <optional>
#include <vector>

#include "analysis/analysis.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {

/// One method at one point. One launch gives its value and interval, and several their median and
/// range.
struct Reading {
  const Track* track = nullptr;
  /// All are empty once any launch got wrong data here, which the others do not make up for.
  std::optional<stats::Estimate> time, ratio, rate, rank_mean;
  std::optional<double> bus_mb_per_s, messages_per_s, p99_us, setup_us;
};

/// Launches may differ in their baseline. Only ratios to this, the most common one, are pooled.
std::string baseline_of(const results::Series& series);
/// By size. They point into the series.
std::vector<Reading> readings_of(const results::Series& series);

}  // namespace mpibench::analysis
