#pragma once

#include <string_view>

#include "results/row.hpp"

namespace mpibench::results {

/// Why two tools are known to give different figures for this row's test and size on one machine,
/// as a clause that can follow "because". Empty if they aren't. The tools are values of the column
/// `tool`, and the row may be either's.
std::string_view known_disagreement(const Row& row, std::string_view tool, std::string_view other);

}  // namespace mpibench::results
