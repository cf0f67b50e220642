#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "program/profile/recording.hpp"

namespace mpibench::profile {

/// Throws InputError unless the program is there, and can take a recorder for this MPI library.
void check_program(const std::string& program, const std::filesystem::path& mpi_library);

/// Replaces this process by the program, so its signals and exit code are its own. If this may be
/// rank 0 (`may_be_first`), a listener process stays behind, which passes the recording to `keep`
/// or says why there is none. MPI_Finalize waits for that.
[[noreturn]] void become(const std::vector<std::string>& command,
                         const std::filesystem::path& recorder, bool may_be_first,
                         const std::function<void(const Recording&)>& keep);

}  // namespace mpibench::profile
