#pragma once

#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

// The sentences that all formats share. They are plain text, without a full stop.

using Sentences = std::vector<std::string>;

/// "particles (types=[i8,f64], 2 ranks)".
std::string title(const SeriesKey& series);
/// "64 B to 4 KiB".
std::string describe(const SizeSpan& sizes);
/// "64 B to 1 KiB: packed, 1.8 to 2.4× faster than multi_send".
std::string sentence(const Range& range);
/// The same, without telling ties from unclear cases.
std::string short_sentence(const Range& range);
/// "with a new data layout: arena, 1.2× faster than packed".
std::string new_layout_sentence(const Gain& gain);
/// "packed, at worst 2.1× slower than the best (at 4 KiB)".
std::string sentence(const Compromise& compromise);
std::string sentence(const BreakEven& break_even);
std::string sentence(const Violation& violation);
std::string sentence(const Disagreement& disagreement, const std::vector<Site>& sites);

/// All ranges in one sentence.
std::string summary(const Answer& answer);
/// Why to doubt the answer.
Sentences cautions(const Answer& answer);
/// What follows the ranges: the one method, set-up costs and jumps.
Sentences details(const Answer& answer);
Sentences sentences(const Portability& portability);

}  // namespace mpibench::analysis
