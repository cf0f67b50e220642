#pragma once

#include <vector>

#include "analysis/score/evidence.hpp"
#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// How a submission differs from what the spec expects, or else from `standard`, and the warnings
/// on the rows that the spec selects.
std::vector<Flag> flags_of(const Submission& submission, const Submission& standard,
                           const Spec& spec);

}  // namespace mpibench::analysis
