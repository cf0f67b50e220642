#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/row.hpp"

namespace mpibench::results {

/// Whether a spreadsheet would take the text, after any leading apostrophes, for a formula. Such
/// text is written with one more apostrophe in front, which readers remove.
bool needs_formula_escape(std::string_view text);

/// Text as one CSV field: escaped against formulas, and quoted where needed.
std::string csv_text(std::string_view text);
/// Six significant digits, whatever the locale.
std::string csv_number(double value);
/// Fields, already in CSV form, as a line.
std::string csv_line(const std::vector<std::string>& fields);

std::string csv_header();
std::string csv_row(const Row& row);

}  // namespace mpibench::results
