#pragma once

#include <span>
#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// For each key that one launch gave several values, with all else alike: which value is fastest,
/// and which method at which value.
std::vector<KeySweep> find_sweeps(std::span<const Answer> answers);

}  // namespace mpibench::analysis
