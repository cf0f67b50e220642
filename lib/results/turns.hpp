#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "results/row.hpp"

namespace mpibench::results {

// Beside each CSV of a race lies a file with a line for each row: the row's name, and its median
// time in each turn.

using Turns = std::map<std::string, std::vector<double>>;

inline std::filesystem::path turns_path(std::filesystem::path csv) {
  return csv.replace_extension(".turns");
}
std::string turn_line(const Row& row, const std::vector<double>& times_us);
/// By RowKey::label(). Throws InputError.
Turns read_turns(const std::filesystem::path& csv);

}  // namespace mpibench::results
