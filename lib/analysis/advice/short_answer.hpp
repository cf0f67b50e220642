#pragma once

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// Sets the experiment's declared ways against the first of them, or else all methods against the
/// baseline.
ShortAnswer short_answer(const Contest& contest, const std::vector<Range>& ranges);

/// Whether a win that the short answer names is owed to the library, and a setting may undo it.
bool slow_path_explains_a_win(const Answer& answer);

}  // namespace mpibench::analysis
