#include "find_mpi.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "support/text.hpp"

namespace mpibench::archive {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// Empty if it isn't there.
fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

/// The files that a launcher's library may be in. Empty if the program is no launcher that we know.
Names libraries_of(const fs::path& program) {
  const auto is_any = [&](const Names& names) {
    return std::ranges::count(names, program.filename().string()) > 0;
  };
  if (is_any({"orterun", "orted", "prterun", "prted", "prte"})) return {"libmpi.so.40"};
  if (is_any({"mpiexec.hydra", "hydra_pmi_proxy", "mpirun_rsh", "mpispawn"}))
    return {"libmpi.so.12", "libmpich.so.12"};
  return {};
}

std::optional<fs::path> first_in(const Names& folders, const Names& names) {
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      if (!real_path(fs::path(folder) / name).empty()) return fs::absolute(folder) / name;
    }
  }
  return std::nullopt;
}

Names folders_in(const char* variable) {
  const char* list = std::getenv(variable);
  Names folders = split(list != nullptr ? list : "", ':');
  std::erase(folders, "");
  return folders;
}

Names library_folders(const fs::path& prefix) {
  return {prefix / "lib64", prefix / "lib/x86_64-linux-gnu", prefix / "lib",
          prefix / "lib/release"};
}

fs::path prefix_of(const fs::path& program) { return program.parent_path().parent_path(); }

fs::path on_path(const std::string& name) {
  const bool is_bare = name.find('/') == std::string::npos;
  return real_path(is_bare ? first_in(folders_in("PATH"), {name}).value_or("") : fs::path(name));
}

/// There may be wrappers between it and this process, such as a script that binds the rank.
fs::path launcher_above() {
  for (int process = ::getppid(); process > 1;) {
    const fs::path folder = fs::path("/proc") / std::to_string(process);
    if (fs::path program = real_path(folder / "exe"); !libraries_of(program).empty())
      return program;
    std::string line, state;
    std::getline(std::ifstream(folder / "stat"), line);
    process = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> process;
  }
  return {};
}

/// `tune` plans for the library of the launches that it will start.
fs::path launcher_to_come(std::span<char*> arguments) {
  constexpr std::string_view flag = "--launcher";
  for (size_t i = 1; i < arguments.size() && arguments[i] != std::string_view("--"); ++i) {
    const std::string word = arguments[i];
    if (!word.starts_with(flag)) continue;
    const std::string command = word != flag               ? word.substr(flag.size() + 1)
                                : i + 1 < arguments.size() ? arguments[i + 1]
                                                           : "";
    for (const std::string& part : split(command, ' ')) {
      const std::string name = fs::path(part).stem();
      if (name == "mpirun" || name == "mpiexec") return on_path(part);
    }
  }
  return {};
}

}  // namespace

fs::path find_mpi(std::span<char*> arguments) {
  // Such as by a profiler in LD_PRELOAD. A second one would mix with it.
  if (Dl_info loaded{}; ::dladdr(::dlsym(RTLD_DEFAULT, "PMPI_Initialized"), &loaded) != 0)
    return loaded.dli_fname;
  if (const char* named = std::getenv("MPIBENCH_MPI"); named != nullptr && *named != '\0') {
    if (fs::is_regular_file(real_path(named))) return fs::absolute(named);
    throw std::runtime_error(fmt::format(
        "MPIBENCH_MPI: '{}' is no file; name the library, as in /opt/mpi/lib/libmpi.so", named));
  }

  fs::path launcher = launcher_above();
  if (launcher.empty()) launcher = launcher_to_come(arguments);
  Names names = libraries_of(launcher);
  // The plain name goes first: a site's choice of another family must not be passed over.
  const Names any_family{"libmpi.so", "libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
  if (names.empty()) names = any_family;

  const auto by_path = first_in(folders_in("LD_LIBRARY_PATH"), names);
  const auto own =
      launcher.empty() ? std::nullopt : first_in(library_folders(prefix_of(launcher)), names);
  // Intel MPI has several builds in subfolders, and LD_LIBRARY_PATH chooses among them.
  if (own && by_path &&
      !real_path(*by_path).string().starts_with(real_path(*own).parent_path().string() + '/')) {
    throw std::runtime_error(
        fmt::format("the launcher {} belongs to {}, but LD_LIBRARY_PATH leads to {}; set "
                    "MPIBENCH_MPI to the one that you mean",
                    launcher.string(), own->string(), by_path->string()));
  }
  if (by_path || own) return by_path ? *by_path : *own;

  for (const fs::path& other : {on_path("mpirun"), on_path("mpiexec"), fs::path("/usr/bin/")}) {
    const Names its = libraries_of(other);
    const auto found = other.empty() ? std::nullopt
                                     : first_in(library_folders(prefix_of(other)),
                                                names == any_family && !its.empty() ? its : names);
    if (found) return *found;
  }
  throw std::runtime_error(
      fmt::format("found no MPI library{} in LD_LIBRARY_PATH, beside mpirun or in /usr; load your "
                  "MPI's module, or set MPIBENCH_MPI to its libmpi.so",
                  launcher.empty() ? "" : " for the launcher " + launcher.string()));
}

}  // namespace mpibench::archive
