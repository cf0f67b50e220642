#include "system/mpi/device_pointers.hpp"

#include <cstdlib>
#include <optional>

#include "mpibench/error.hpp"
#include "mpibench/mpi.hpp"
#include "support/text.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::mpi {
namespace {

std::optional<bool> assumed;

bool is_detected() {
  if (void* query = find_call("MPIX_Query_cuda_support"))
    return reinterpret_cast<int (*)()>(query)() != 0;
  const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled != nullptr && std::string(enabled) == "1" &&
         lower(library_description()).find("cray") != std::string::npos;
}

}  // namespace

void assume_cuda_aware(const std::string& answer) {
  assumed = answer == "auto" ? std::nullopt : std::optional(answer == "yes");
}

void require_cuda_aware() {
  if (assumed == false)
    throw Skip("--cuda-aware no keeps device pointers from MPI; the method `staged` needs none");
  if (assumed || is_detected()) return;
  throw Skip(
      "this MPI does not say that it takes device pointers; use `staged` or a CUDA-aware MPI, or "
      "pass --cuda-aware yes if it is one");
}

void require_cuda_aware_in(const std::string& calls) {
  require_cuda_aware();
  if (assumed || !library_name().starts_with("Open MPI")) return;
  throw Skip("Open MPI does not promise to take device pointers in " + calls +
             "; use `staged`, or pass --cuda-aware yes to try");
}

}  // namespace mpibench::mpi
