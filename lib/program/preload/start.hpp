#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// Starts a user's program with a library of ours loaded into it.
namespace mpibench::preload {

/// Throws InputError unless the program is there, and can take a library that uses this MPI.
/// `our_command` is "record" or "time".
void check_program(const std::string& program, const std::filesystem::path& mpi_library,
                   const std::string& our_command);

/// Why the library was never heard from. It follows the program's name.
constexpr const char* never_heard =
    "ended without starting MPI by MPI_Init, has another MPI or a static one, or reset LD_PRELOAD";

/// Replaces this process by the program, so its signals and exit code are its own. If there is a
/// `listener`, a detached process stays behind and calls it with a socket to the library.
[[noreturn]] void become(const std::vector<std::string>& command,
                         const std::filesystem::path& library,
                         const std::function<void(int channel)>& listener);

}  // namespace mpibench::preload
