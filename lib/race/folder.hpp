#pragma once

#include <vector>

#include "analysis/race.hpp"
#include "race/side.hpp"

namespace mpibench::race {

// A race's folder has race.json, which lists the sides, and a folder of launches for each.

struct Index {
  /// In the file, their commands have no secrets.
  std::vector<Side> sides;
  std::uint64_t seed = 0;
  /// How many sets have finished.
  size_t sets = 0;
  /// The points that those left open. They get as many sets again, and `follow_ups` have finished.
  std::vector<std::string> open = {};
  size_t follow_ups = 0;
};

/// The side with a folder of its own, for launches that have only the open points.
inline Side following_up(const Side& side) { return {side.name + "@open", side.command}; }

bool holds_race(const fs::path& folder);
void write_index(const fs::path& folder, const Index& index);
/// The index of a race that is to go on. Throws InputError unless it has these sides.
Index index_to_resume(const fs::path& folder, const std::vector<Side>& sides);
/// The finished sets of each side. Throws InputError.
std::vector<analysis::SideResults> read_race(const fs::path& folder,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue);

}  // namespace mpibench::race
