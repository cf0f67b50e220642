#pragma once

#include <span>
#include <utility>
#include <vector>

#include "stats/shift.hpp"

namespace mpibench::stats {

// A step at i lies between values[i - 1] and values[i]. Each level has at least `shortest` values.

/// Where two levels fit the values best, or 0 if there is no room for two.
size_t best_step(std::span<const double> values, size_t shortest);

/// The first and last place around `at` that fit two levels nearly as well as `at` does.
std::pair<size_t, size_t> step_range(std::span<const double> given, size_t at);

/// The places where the level may change, in order. It errs towards too many: test each.
std::vector<size_t> possible_steps(std::span<const double> values, size_t shortest);

/// The values with their spikes cut down to what noise could give.
std::vector<double> with_spikes_cut(std::span<const double> values);

/// Sorts values, in any order, into levels whose means are at least `distance` apart. Returns the
/// least value of each level but the lowest, in ascending order.
std::vector<double> level_starts(std::vector<double> values, double distance);

/// A series less what the covariates explain. The slopes come from the differences between
/// neighbours, which a step hardly touches.
std::vector<double> steadied(std::span<const double> values, std::span<const Covariate> covariates);

}  // namespace mpibench::stats
