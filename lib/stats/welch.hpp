#pragma once

#include <span>

#include "stats/shift.hpp"

namespace mpibench::stats {

/// The mean of values, as a shift from zero. One value leaves no degree of freedom.
Shift mean_with_error(std::span<const double> values);

/// The same without the highest and the lowest tenth, so that a stray value counts for little
/// (Tukey and McLaughlin).
Shift trimmed_mean(std::vector<double> values);

/// The sum of independent estimates, whose spreads may differ (Welch and Satterthwaite). It has no
/// degree of freedom if one of them has none.
Shift independent_sum(std::span<const Shift> terms);

}  // namespace mpibench::stats
