#pragma once

#include <filesystem>
#include <span>

namespace mpibench::archive {

/// The MPI library that a command with these arguments should run on. docs/reference/archive.md has
/// the rules. Throws std::runtime_error if there is none, or if two could be meant.
std::filesystem::path find_mpi(std::span<char*> arguments);

}  // namespace mpibench::archive
