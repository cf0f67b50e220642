#pragma once

#include <set>
#include <vector>

#include "analysis/score/evidence.hpp"
#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// Each limit passes or fails if its whole 95% interval does. A point with a gap fails.
std::vector<LimitResult> judge_limits(const Dataset& dataset, const Site& site,
                                      const SpecPoint& point, const std::set<Part>& parts);

}  // namespace mpibench::analysis
