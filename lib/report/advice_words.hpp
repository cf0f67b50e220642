#pragma once

#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"
#include "report/words.hpp"
#include "support/size_labels.hpp"

namespace mpibench::report {

// The sentences that all formats share. They are plain text, without a full stop.

using Sentences = std::vector<std::string>;

SizeLabels labels_of(const analysis::Answer& answer);
SizeLabels labels_of(const std::vector<analysis::Compromise>& ranges);

/// "1.8 to 2.4× faster (±4%)", or with "(at least 1.3×)" where an interval is wide.
std::string factor_words(const analysis::Gain& gain, std::string_view direction);
std::string factor_words(const analysis::Inversion& inversion, std::string_view direction);

/// "1.8× faster (±4%) than multi_send".
std::string describe_gain(const analysis::Gain& gain);
/// "3 to 5", or only one of them if they are equal.
std::string from_to(const std::string& from, const std::string& to);

/// "64 B to 4 KiB".
std::string describe(const analysis::SizeSpan& sizes, const SizeLabels& labels);
/// "64 B to 1 KiB: packed, 1.8 to 2.4× faster (±4%) than multi_send".
std::string sentence(const analysis::Range& range, const SizeLabels& labels);
/// "with a new data layout: arena, 1.2× faster than packed".
std::string new_layout_sentence(const analysis::Gain& gain);
/// "packed, at worst 2.1× slower than the best (at 4 KiB)".
std::string sentence(const analysis::Compromise& compromise, const SizeLabels& labels);
std::string sentence(const analysis::BreakEven& break_even, const SizeLabels& labels);
std::string sentence(const analysis::Violation& violation);
std::string sentence(const analysis::Disagreement& disagreement,
                     const analysis::Portability& portability);

/// "a slow path at 512 KiB: datatype is 1.4× faster than contiguous, ..." and the likely cause.
std::string sentence(const analysis::Inversion& inversion, const SizeLabels& labels);
/// The command that prints the code of the advised methods.
std::string show_command(const analysis::Answer& answer);

/// All ranges in one sentence.
std::string summary(const analysis::Answer& answer);
/// Why to doubt the answer.
Sentences cautions(const analysis::Answer& answer);
/// What follows the ranges: the one method, set-up costs and jumps.
Sentences details(const analysis::Answer& answer);
Sentences sentences(const analysis::Portability& portability);

/// "mpi_pack", "4 messages of 1 KiB".
std::string against(const analysis::Violation& violation);
/// The command that measures both sides of it again.
std::string reproducing_command(const analysis::Violation& violation);

}  // namespace mpibench::report
