#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mpibench::cli {

/// The library that `our_command`, which is "record" or "time", loads into a program. Throws
/// InputError if the program can't take it.
std::filesystem::path library_for(const std::vector<std::string>& program,
                                  const std::string& our_command);

}  // namespace mpibench::cli
