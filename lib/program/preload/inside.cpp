#include "program/preload/inside.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace mpibench::preload {

namespace {

/// "A and B", if the process has two MPI libraries.
std::string two_mpi_libraries() {
  std::vector<std::string> modules;
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(module->dlpi_name);
        return 0;
      },
      &modules);
  std::set<std::string> libraries;
  for (const std::string& name : modules) {
    void* module = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    Dl_info found{};
    if (module != nullptr && ::dladdr(::dlsym(module, "PMPI_Initialized"), &found) != 0)
      libraries.insert(found.dli_fname);
    if (module != nullptr) ::dlclose(module);
  }
  ::dlerror();
  return libraries.size() < 2 ? "" : *libraries.begin() + " and " + *libraries.rbegin();
}

/// False if LD_PRELOAD did not name this library.
bool leave_preload() {
  Dl_info own{};
  ::dladdr(reinterpret_cast<void*>(&leave_preload), &own);
  const char* variable = std::getenv("LD_PRELOAD");
  std::string list = variable != nullptr ? variable : "", name = own.dli_fname;
  if (list.find(name) == std::string::npos) name.erase(0, name.rfind('/') + 1);
  const size_t found = list.find(name);
  if (found == std::string::npos) return false;
  const size_t start = list.find_last_of(": ", found) + 1;
  list.erase(start, found + name.size() + 1 - start);
  return (list.empty() ? ::unsetenv("LD_PRELOAD") : ::setenv("LD_PRELOAD", list.c_str(), 1)) == 0;
}

}  // namespace

void* next_function(const char* name) { return ::dlsym(RTLD_NEXT, name); }

void step_aside_for_another_mpi(char** arguments) {
  const std::string both = two_mpi_libraries();
  if (both.empty()) return;
  std::fprintf(stderr, "mpibench: note: %s runs without mpibench, since it uses another MPI (%s)\n",
               arguments[0], both.c_str());
  std::error_code ignored;
  if (leave_preload())
    ::execv(std::filesystem::read_symlink("/proc/self/exe", ignored).c_str(), arguments);
}

void prepare_for_mpi() {
  leave_preload();
  const std::string both = two_mpi_libraries();
  if (both.empty()) return;
  std::fprintf(stderr, "mpibench: error: the program uses another MPI than mpibench (%s); %s\n",
               both.c_str(), remedy_for_another_mpi);
  ::_exit(2);
}

int find_channel() {
  const char* text = std::getenv(channel_variable);
  int descriptor = -1;
  unsigned long long inode = 0;
  struct stat status {};
  // By the inode, since the program may have reused the descriptor.
  const bool is_ours = text != nullptr && std::sscanf(text, "%d:%llu", &descriptor, &inode) == 2 &&
                       ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) &&
                       status.st_ino == inode;
  return is_ours && ::fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1;
}

bool send_all(int channel, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(channel, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace mpibench::preload
