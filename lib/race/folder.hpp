#pragma once

#include <algorithm>
#include <vector>

#include "analysis/race.hpp"
#include "race/side.hpp"
#include "support/files.hpp"

namespace mpibench::race {

// A race's folder has race.json, which lists the sides, and a folder of launches for each.

struct Index {
  /// The file has their commands without secrets, and a checksum of the whole ones.
  std::vector<Side> sides;
  std::uint64_t seed = 0;
  /// How many sets are planned, and whether the points that they leave open get more.
  size_t planned = 0;
  bool follows_up = false;
  /// How many sets of either kind have finished.
  size_t sets = 0, follow_ups = 0;
  std::vector<std::string> open = {};
  bool was_resumed = false;

  size_t most_follow_ups() const { return 2 * sets; }
  size_t sets_lacking() const {
    return std::max(planned, sets) - sets + (open.empty() ? 0 : most_follow_ups() - follow_ups);
  }
};

/// The side with a folder of its own, for launches that have only the open points.
inline Side following_up(const Side& side) { return {side.name + "@open", side.command}; }

/// Keeps a second `race` out of the folder. Throws InputError if one is at work there.
void lock_folder(const fs::path& folder, FileLocks& locks);
bool holds_race(const fs::path& folder);
void write_index(const fs::path& folder, const Index& index);
/// Throws InputError, as the next two do.
Index read_index(const fs::path& folder);
/// The index of a race that is to go on. It has to be unfinished, and to have been begun as
/// `given`.
Index index_to_resume(const fs::path& folder, const Index& given);
/// The finished sets of each side.
std::vector<analysis::SideResults> read_race(const fs::path& folder, Index index,
                                             const results::WarningHandler& warn,
                                             const results::Catalogue& catalogue);

}  // namespace mpibench::race
