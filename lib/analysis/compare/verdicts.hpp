#pragma once

#include <span>

#include "analysis/compare/compare.hpp"
#include "analysis/compare/pairs.hpp"

namespace mpibench::analysis::compare {

/// Whether so many launches on the two sides can decide about each of so many points.
bool enough_launches(size_t first, size_t second, size_t points, const Criteria& criteria);

/// A point for each pair, in their order. `comparison` has all else that is known of the sides.
std::vector<Finding> judge(std::span<const Pair> pairs, const Comparison& comparison);

}  // namespace mpibench::analysis::compare
