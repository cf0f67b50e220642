// The archive's bin/mpibench. It loads the MPI library, and then the build of mpibench for that
// library's family, which calls it directly.

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "find_mpi.hpp"

/// Why there is no MPI, or an empty text. The build looks this up by its name.
extern "C" {
const char* mpibench_lack_of_mpi = "";
}

namespace {

namespace fs = std::filesystem;

std::string family_of(void* library, const fs::path& file) {
  std::array<char, 8192> text{};  // the longer of the two families' limits
  int length = 0;
  if (void* describe = ::dlsym(library, "PMPI_Get_library_version"))
    reinterpret_cast<int (*)(char*, int*)>(describe)(text.data(), &length);
  const std::string version = text.data();
  // Other versions of Open MPI have other ABIs.
  if (version >= "Open MPI v3" && version < "Open MPI v6") return "openmpi";
  if (::dlsym(library, "MPIR_Dup_fn") != nullptr) return "mpich";
  throw std::runtime_error(fmt::format(
      "{} ({}) is neither Open MPI 3 to 5 nor of MPICH's family; set MPIBENCH_MPI to a library "
      "that is, or build mpibench from source",
      file.string(),
      version.empty() ? "no MPI-3 library" : version.substr(0, version.find_first_of(",\n"))));
}

void* load_build(const std::string& family, int binding) {
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  return ::dlopen((prefix / "lib" / family / "libmpibench.so").c_str(), binding);
}

void* load_with_mpi(std::span<char*> arguments) {
  const fs::path file = mpibench::archive::find_mpi(arguments);
  void* library = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (library == nullptr)
    throw std::runtime_error(fmt::format("cannot load {}: {}", file.string(), ::dlerror()));
  // Now, so that a call that the library lacks is no surprise in the middle of a run.
  void* build = load_build(family_of(library, file), RTLD_NOW);
  if (build == nullptr)
    throw std::runtime_error(fmt::format("cannot run on {}: {}", file.string(), ::dlerror()));
  return build;
}

}  // namespace

int main(int argc, char** argv) {
  void* build = nullptr;
  static std::string lack;
  try {
    build = load_with_mpi({argv, argv + argc});
  } catch (const std::exception& error) {
    lack = error.what();
    mpibench_lack_of_mpi = lack.c_str();
    // MPICH's handles are constants, so this build loads alone, for the commands that need no MPI.
    build = load_build("mpich", RTLD_LAZY);
  }
  if (build == nullptr) {
    std::fprintf(stderr, "mpibench: error: %s; keep bin/ and lib/ of the archive together\n",
                 ::dlerror());
    return 2;
  }
  return reinterpret_cast<int (*)(int, char**)>(::dlsym(build, "main"))(argc, argv);
}
