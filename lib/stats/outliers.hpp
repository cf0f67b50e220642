#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "stats/shift.hpp"

namespace mpibench::stats {

/// How far above the typical value a value has to be to stand out.
struct FenceRule {
  double min_factor = 0;
  double max_factor = 0;
  /// The standard deviation of the logarithms that is assumed until enough values show their own.
  double prior_spread = 0;
  /// A gap of this factor separates outliers even if only a sixth of the values lie below it.
  double gulf = std::numeric_limits<double>::infinity();
};

struct Fence {
  /// The median of the values that don't stand out.
  double typical = 0;
  /// Values above `typical * factor` stand out.
  double factor = 0;
};

/// Separates positive values from their high outliers, which may be most of them.
/// Starting from the lowest third, it admits each next value that is within five standard
/// deviations of those admitted so far. Needs at least one value.
Fence upper_fence(std::vector<double> values, const FenceRule& rule);

/// The same, starting from the lowest three values: the first gap, however few lie below it.
Fence lowest_fence(std::vector<double> values, const FenceRule& rule);

/// Of logarithms in two groups, values[...split) and values[split...], the few that lie far from
/// the rest of their group at equal covariates, in ascending order. A group keeps at least four.
std::vector<size_t> find_strays(std::span<const double> values, size_t split,
                                std::span<const Covariate> covariates = {});

}  // namespace mpibench::stats
