#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "results/row.hpp"

namespace mpibench::analysis {

/// A place is known once the sizes around it are no further apart than this.
constexpr double refinement_precision = 1.05;

/// The size to measure next, or nothing once every change of winner and every jump is bracketed.
/// `rows` are one series of one launch, in any order. `tried` are the earlier answers; one that
/// brought no new point is taken to have been rounded down to an old one.
std::optional<std::int64_t> next_refinement(std::span<const results::Row> rows,
                                            const std::set<std::int64_t>& tried);

}  // namespace mpibench::analysis
