#pragma once

#include <vector>

#include "analysis/score/evidence.hpp"
#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// A limit holds for every launch, at every job size that the site ran. A point with a gap fails.
std::vector<LimitResult> judge_limits(const Dataset& dataset, const Site& site,
                                      const SpecPoint& point, const Parts& parts);

}  // namespace mpibench::analysis
