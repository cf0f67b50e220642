#pragma once

#include <vector>

#include "analysis/race.hpp"
#include "race/side.hpp"

namespace mpibench::race {

// A race's folder has race.json, which lists the sides, and a folder of launches for each.

/// Notes that so many sets have finished.
void write_index(const fs::path& folder, const std::vector<Side>& sides, size_t sets);
/// The finished sets of each side. Throws InputError.
std::vector<analysis::SideResults> read_race(const fs::path& folder,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue);

}  // namespace mpibench::race
