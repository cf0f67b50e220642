#include "cli/failure.hpp"

#include <fmt/format.h>

#include <thread>

#include "cli/command.hpp"
#include "support/terminal.hpp"
#include "system/host.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::cli {

ExitCode fail_with(const std::exception& error) {
  using namespace std::chrono_literals;
  if (speaks()) {
    tell(fmt::format("mpibench: error: {}", error.what()));
  } else if (mpi::is_awaited() &&
             (mpi::launcher_can_end_job() || mpi::local_rank_from_launcher() == 0)) {
    // Rank 0's node may have a file that this one lacks. If rank 0 fails too, the job ends first.
    std::this_thread::sleep_for(3s);
    tell(fmt::format("mpibench: error: rank {} on {}: {}", *mpi::rank_from_launcher(),
                     system::host_name(), error.what()));
  } else {
    std::this_thread::sleep_for(1s);  // or the launcher may kill rank 0 before it has spoken
  }
  // Slurm and MPICH's launcher drop the text that is still on its way when they end a job.
  if (mpi::rank_from_launcher()) std::this_thread::sleep_for(200ms);
  const ExitCode code = exit_code_for(error);
  if (mpi::is_awaited()) mpi::ask_launcher_to_end_job(static_cast<int>(code));
  return code;
}

}  // namespace mpibench::cli
