#pragma once

#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// Two methods that differ by more than this factor are never called tied.
constexpr double notable_difference = 1.10;

/// Which method to use at which sizes, among those that need no new data layout.
std::vector<Range> find_ranges(const Contest& contest);

/// The range that holds a size, or the one next above it. Needs at least one range.
const Range& range_at(const std::vector<Range>& ranges, std::int64_t bytes);

}  // namespace mpibench::analysis
