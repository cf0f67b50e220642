#pragma once

#include "analysis/compare/compare.hpp"

namespace mpibench::analysis::compare {

/// Worst first.
std::vector<Gap> find_gaps(const Dataset& baseline, const Dataset& candidate);

}  // namespace mpibench::analysis::compare
