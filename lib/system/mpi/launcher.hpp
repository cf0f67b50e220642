#pragma once

#include <optional>

// The launcher that started this process, as its variables show it while MPI is not running.
namespace mpibench::mpi {

std::optional<int> rank_from_launcher();
std::optional<int> size_from_launcher();
/// The rank within its node.
std::optional<int> local_rank_from_launcher();

/// Whether one rank that fails before MPI_Init can have the others killed. Under srun it cannot.
bool launcher_can_end_job();
/// Open MPI's launcher ends the job when a rank exits with an error. MPICH's and Intel's have to be
/// asked, if that rank has not started MPI.
void ask_launcher_to_end_job(int exit_code);

}  // namespace mpibench::mpi
