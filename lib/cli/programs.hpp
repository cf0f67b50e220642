#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mpibench::cli {

/// Throws InputError if the program can't take the library of `our_command`, which is "record" or
/// "time".
void check_program(const std::vector<std::string>& program, const std::string& our_command);

/// Checks the program, and returns that library.
std::filesystem::path library_for(const std::vector<std::string>& program,
                                  const std::string& our_command);

}  // namespace mpibench::cli
