#pragma once

#include <filesystem>
#include <string>

#include "run/options.hpp"

namespace mpibench::run {

std::filesystem::path manifest_path(std::filesystem::path csv);

/// A path that doesn't exist yet is a folder unless it has an extension: `openmpi-4.1.4` has none.
bool names_a_folder(const std::string& output);

/// Throws InputError if the launch's files would replace any that they may not.
void check_paths(const Options& options);

/// Throws RunError if the file can't be written, and leaves it as it is.
void check_writable(const std::filesystem::path& path);

/// Makes an empty file `<name>-<the run's time>.csv` whose name was free. An empty `folder` is
/// results/.
std::filesystem::path create_in_folder(const std::filesystem::path& folder, const std::string& name,
                                       const std::string& run_id);

}  // namespace mpibench::run
