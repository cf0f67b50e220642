#pragma once

#include "analysis/tuning.hpp"
#include "tune/environment.hpp"

// The file that `tune` leaves, for the user to source.
namespace mpibench::tune {

/// Throws InputError if writing it would lose a file, or the settings that the baseline rests on.
void check_settings_file(const std::filesystem::path& path, bool force);

/// Unless the settings are confirmed, it has only comments. `subjects` are those of
/// `tuning.settings`. Returns the path, which is another if a file has appeared at that one.
std::filesystem::path write_settings_file(const analysis::Tuning& tuning,
                                          const std::vector<std::string>& subjects,
                                          const Environment& environment, bool force);

}  // namespace mpibench::tune
