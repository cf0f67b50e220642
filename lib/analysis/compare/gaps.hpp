#pragma once

#include "analysis/compare/compare.hpp"

namespace mpibench::analysis::compare {

std::vector<Gap> find_gaps(const Dataset& baseline, const Dataset& candidate);

/// Once the points are judged: adds those that could not be tested because some of the candidate's
/// launches lack them, accepts lost points if the criteria do, and puts the worst first.
void settle_gaps(const std::vector<Pair>& pairs, Comparison& comparison);

}  // namespace mpibench::analysis::compare
