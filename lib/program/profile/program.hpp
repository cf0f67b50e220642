#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "program/profile/recording.hpp"

namespace mpibench::profile {

/// Throws InputError unless the program is there, and can take a recorder for this MPI library.
void check_program(const std::string& program, const std::filesystem::path& mpi_library);

/// Becomes the program, so that its signals and its exit code are its own. If it `may_be_first`
/// among the ranks, a process of ours stays behind, which calls `keep` or says why there is nothing
/// to keep. MPI_Finalize waits for that.
[[noreturn]] void become(const std::vector<std::string>& command,
                         const std::filesystem::path& recorder, bool may_be_first,
                         const std::function<void(const Recording&)>& keep);

}  // namespace mpibench::profile
