#include "system/mpi/launcher.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <cstdlib>
#include <string>

namespace mpibench::mpi {
namespace {

std::optional<int> first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> rank_from_launcher() {
  return first_variable({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID",
                         "FLUX_TASK_RANK", "SLURM_PROCID"});
}

std::optional<int> local_rank_from_launcher() {
  // Slurm's last: under another launcher it is that of the batch script.
  return first_variable({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                         "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID",
                         "SLURM_LOCALID"});
}

std::optional<int> size_from_launcher() {
  // Not SLURM_NTASKS, which a batch script has too. PALS gives only a node's count.
  return first_variable({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE",
                         "SLURM_STEP_NUM_TASKS"});
}

bool launcher_can_end_job() {
  return first_variable({"OMPI_COMM_WORLD_RANK", "MPI_LOCALRANKID"}).has_value();
}

void ask_launcher_to_end_job(int exit_code) {
  const std::optional<int> launcher = first_variable({"PMI_FD"});
  if (!launcher) return;
  const std::string request = fmt::format("cmd=abort exitcode={}\n", exit_code);
  ::send(*launcher, request.data(), request.size(), MSG_NOSIGNAL);
}

}  // namespace mpibench::mpi
