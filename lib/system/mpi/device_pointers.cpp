#include "system/mpi/device_pointers.hpp"

#include <cstdlib>
#include <optional>

#include "mpibench/error.hpp"
#include "mpibench/mpi.hpp"
#include "support/text.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::mpi {
namespace {

std::optional<bool> assumed;

bool is_open_mpi() { return library_name().starts_with("Open MPI"); }

bool is_made_by(const char* maker) {
  return lower(library_description()).find(maker) != std::string::npos;
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::atoi(value) > 0;
}

/// Open MPI's builds from conda-forge come like this.
bool is_built_in_but_off() {
  const auto* built = static_cast<const bool*>(find_call("opal_built_with_cuda_support"));
  const auto* on = static_cast<const bool*>(find_call("opal_cuda_support"));
  return built != nullptr && on != nullptr && *built && !*on;
}

std::optional<bool> ask_library() {
  // MPIX_Query_cuda_support fails an assertion in MPICH 3.4, on which other libraries are built.
  if (void* query = is_made_by("intel(r) mpi") ? nullptr : find_call("MPIX_GPU_query_support")) {
    constexpr int cuda = 0;
    int supported = 0;
    reinterpret_cast<int (*)(int, int*)>(query)(cuda, &supported);
    return supported != 0;
  }
  void* query = find_call("MPIX_Query_cuda_support");
  if (query == nullptr) return std::nullopt;
  // Before version 5, Open MPI's answer says only how it was built.
  if (library_is("Open MPI", "0", "5") && is_built_in_but_off()) return false;
  return reinterpret_cast<int (*)()>(query)() != 0;
}

/// Why the library seems to take no device pointers, with the remedy.
struct Lack {
  std::string remedy;
  /// Whether a device pointer is sure to crash it, so that `--cuda-aware yes` is no remedy.
  bool is_certain;
};

std::optional<Lack> find_lack() {
  if (is_made_by("cray mpich") && !is_switched_on("MPICH_GPU_SUPPORT_ENABLED")) {
    return Lack{"set MPICH_GPU_SUPPORT_ENABLED=1, and link or preload Cray's libmpi_gtl_cuda.so",
                true};
  }
  if (is_made_by("intel(r) mpi") && !is_switched_on("I_MPI_OFFLOAD"))
    return Lack{"set I_MPI_OFFLOAD=1", true};
  if (ask_library().value_or(is_made_by("cray mpich"))) return std::nullopt;
  if (is_built_in_but_off()) return Lack{"launch with `mpirun --mca opal_cuda_support 1`", true};
  // UCX or libfabric may take device pointers by themselves, but Open MPI's own transports can't.
  return Lack{"use a CUDA-aware MPI", is_open_mpi() && is_component_open("pml_ob1")};
}

}  // namespace

void assume_cuda_aware(const std::string& answer) {
  assumed = answer == "auto" ? std::nullopt : std::optional(answer == "yes");
}

bool takes_device_pointers() {
  const std::optional<Lack> lack = find_lack();
  return assumed != false && (!lack || (assumed && !lack->is_certain));
}

void require_cuda_aware(Space space) {
  if (assumed == false)
    throw Skip("--cuda-aware no keeps device pointers from MPI; the methods that stage need none");
  const std::optional<Lack> lack = find_lack();
  if (!lack) return;
  // The host can read managed memory, so any MPI may work until it pins the pages.
  const bool may_work = !lack->is_certain || space == Space::managed;
  if (assumed && may_work) return;
  throw Skip(std::string("this MPI ") +
             (lack->is_certain ? "takes no" : "does not say that it takes") + " device pointers; " +
             lack->remedy + (may_work ? ", or pass --cuda-aware yes to try" : ""));
}

void require_cuda_aware_in(const std::string& calls, Space space) {
  require_cuda_aware(space);
  if (assumed || !is_open_mpi()) return;
  throw Skip("Open MPI does not promise to take device pointers in " + calls +
             "; use `staged`, or pass --cuda-aware yes to try");
}

std::string device_path() {
  if (!takes_device_pointers()) return "no device pointers";
  if (!is_open_mpi()) return "";
  if (is_component_open("pml_ob1"))
    return lacks_cuda_ipc() ? "ob1 without smcuda" : "ob1 with smcuda";
  return is_component_open("pml_ucx") ? "ucx" : is_component_open("pml_cm") ? "cm" : "";
}

bool lacks_cuda_ipc() {
  return takes_device_pointers() && is_component_open("pml_ob1") &&
         !is_component_open("btl_smcuda");
}

}  // namespace mpibench::mpi
