#pragma once

#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// One entry for each method with a set-up cost that was measured beside a method without.
std::vector<BreakEven> find_break_evens(const Contest& contest);

}  // namespace mpibench::analysis
