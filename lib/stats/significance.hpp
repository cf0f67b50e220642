#pragma once

#include <span>
#include <vector>

namespace mpibench::stats {

/// Holm's adjusted p-values. Rejecting those at or below a level keeps the chance of any false
/// rejection at that level, however the tests depend on each other.
std::vector<double> holm(std::span<const double> p_values);

/// The chance that one group lies wholly above the other by luck: no rank test gets below it.
double least_rank_p_value(size_t first, size_t second);

/// The chance, for any distribution, that so many of the values above `line` fall into the group
/// values[split...] by luck. This is Fisher's exact test.
double separation_p_value(std::span<const double> values, size_t split, double line);

}  // namespace mpibench::stats
