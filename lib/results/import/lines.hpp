#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mpibench::results::import {

/// A line of a log, without the timestamps and labels that were put before it.
struct Line {
  int number;
  std::string text;
  /// False at the end of a file that was cut off.
  bool is_whole;
  /// Who printed it, as in "0: " or "n01: ". Empty unless that label stands before a table.
  std::string label = {};
};

/// The lines that are not blank, without colours.
std::vector<Line> lines_of(std::string_view text);

/// The lines of each label, since hosts may print at the same time. Leaves out lines that are too
/// long for a table.
std::vector<std::vector<Line>> by_label(std::span<const Line> lines);

std::vector<std::string> words_of(std::string_view text);

}  // namespace mpibench::results::import
