#include "find_mpi.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "support/files.hpp"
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
    return {"libmpi.so.12", "libmpich.so.12", "libmpi.so.0"};  // the last is MVAPICH 4's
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
  for (size_t i = 1; i < arguments.size() && arguments[i] != std::string_view("--"); ++i) {
    std::string command = arguments[i];
    if (command.starts_with("--launcher=")) {
      command.erase(0, command.find('=') + 1);
    } else if (arguments[i - 1] != std::string_view("--launcher")) {
      continue;
    }
    for (const std::string& part : split(command, ' ')) {
      const std::string name = fs::path(part).stem();
      if (name == "mpirun" || name == "mpiexec") return real_path(find_program(part));
    }
  }
  return {};
}

/// A launcher of no known family gets the plain name first: it may be another MPI's, which must not
/// be passed over.
Names or_any(const Names& names) {
  return names.empty() ? Names{"libmpi.so", "libmpi.so.40", "libmpi.so.12", "libmpich.so.12"}
                       : names;
}

std::optional<fs::path> library_beside(const fs::path& launcher, const Names& names) {
  if (launcher.empty()) return std::nullopt;
  const fs::path prefix = launcher.parent_path().parent_path();
  return first_in(
      {prefix / "lib64", prefix / "lib/x86_64-linux-gnu", prefix / "lib", prefix / "lib/release"},
      names);
}

fs::path search(std::span<char*> arguments) {
  fs::path launcher = launcher_above();
  if (launcher.empty()) launcher = launcher_to_come(arguments);
  const Names family = libraries_of(launcher);
  // Open MPI 5's mpirun hands over to PRRTE, which may be installed apart.
  auto own = first_in(folders_in("OMPI_LIBDIR_LOC"), or_any(family));
  if (!own) own = library_beside(launcher, or_any(family));
  auto listed = first_in(folders_in("LD_LIBRARY_PATH"), or_any(family));
  if (!listed) listed = first_in(folders_in("CRAY_LD_LIBRARY_PATH"), or_any(family));

  // A module puts its launcher on PATH. The system's own is the last resort.
  fs::path usual = real_path(find_program("mpirun"));
  if (usual.empty()) usual = real_path(find_program("mpiexec"));
  if (!own && (usual.parent_path() != "/usr/bin" || (!listed && launcher.empty()))) {
    own = library_beside(usual, or_any(family.empty() ? libraries_of(usual) : family));
    if (own) launcher = usual;
  }

  // Intel MPI has several builds in subfolders, and LD_LIBRARY_PATH chooses among them.
  if (own && listed &&
      !real_path(*listed).string().starts_with(real_path(*own).parent_path().string() + '/')) {
    throw std::runtime_error(
        fmt::format("the launcher {} belongs to {}, but LD_LIBRARY_PATH leads to {}; set "
                    "MPIBENCH_MPI to the one that you mean",
                    launcher.string(), own->string(), listed->string()));
  }
  if (listed || own) return listed ? *listed : *own;
  throw std::runtime_error(
      fmt::format("found no MPI library beside {} or in LD_LIBRARY_PATH; load your MPI's module, "
                  "or set MPIBENCH_MPI to its libmpi.so",
                  launcher.empty() ? "mpirun" : launcher.string()));
}

}  // namespace

fs::path find_mpi(std::span<char*> arguments) {
  // Such as by a profiler in LD_PRELOAD. A second one would mix with it.
  if (Dl_info loaded{}; ::dladdr(::dlsym(RTLD_DEFAULT, "PMPI_Initialized"), &loaded) != 0)
    return loaded.dli_fname;
  const char* named = std::getenv("MPIBENCH_MPI");
  const fs::path file =
      named != nullptr && *named != '\0' ? fs::absolute(named) : search(arguments);
  if (!fs::is_regular_file(real_path(file))) {
    throw std::runtime_error(
        fmt::format("MPIBENCH_MPI: {} is no file; name the library, as in /opt/mpi/lib/libmpi.so",
                    file.string()));
  }
  // Intel's package for pip has copies in place of links, and programs load this one.
  const fs::path versioned = file.string() + ".12";
  return !fs::is_symlink(file) && fs::exists(versioned) ? versioned : file;
}

}  // namespace mpibench::archive
