#pragma once

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// Compares the experiment's declared ways with the first of them, or else all methods with the
/// baseline.
ShortAnswer short_answer(const Contest& contest, const std::vector<Range>& ranges);

/// Whether a win in the short answer comes from a slow path of the library that a setting may fix.
bool slow_path_explains_a_win(const Answer& answer);

}  // namespace mpibench::analysis
