#pragma once

#include <optional>
#include <span>

#include "stats/shift.hpp"

namespace mpibench::stats {

/// A level up to values[first], a straight line from there, and another level from values[last].
struct Ramp {
  size_t first = 0, last = 0;
  /// From the one level to the other.
  Shift rise;
  /// The sum of the squared residuals.
  double misfit = 0;

  /// How far values[i] is along it, from 0 to 1.
  double share_at(size_t i) const;
};

/// The ramp that fits best, of those with last - first >= shortest. Empty if none has room.
std::optional<Ramp> best_ramp(std::span<const double> values, size_t shortest);

/// The sum of the squared residuals of levels that change at these places, in ascending order.
double misfit_of_steps(std::span<const double> values, std::span<const size_t> places);

}  // namespace mpibench::stats
