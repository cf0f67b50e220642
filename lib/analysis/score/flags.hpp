#pragma once

#include <vector>

#include "analysis/score/evidence.hpp"
#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// How a site differs from what the spec expects, or else from `standard`, and the warnings
/// on the rows that the spec selects. `parts` has one for each point.
std::vector<Flag> flags_of(const Dataset& dataset, const Site& site, const Site& standard,
                           const Spec& spec, const std::vector<Parts>& parts);

}  // namespace mpibench::analysis
