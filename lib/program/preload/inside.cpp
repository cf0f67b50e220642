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
#include <set>
#include <string>
#include <vector>

namespace mpibench::preload {

void* next_function(const char* name, const void* caller) {
  if (void* next = ::dlsym(RTLD_NEXT, name)) return next;
  // A module that was loaded privately, as Python does, sees libraries that we don't.
  Dl_info module{};
  ::dladdr(caller, &module);
  return ::dlsym(::dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

void refuse_another_mpi() {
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
  if (libraries.size() < 2) return;
  std::fprintf(stderr,
               "mpibench: error: the program uses another MPI than mpibench (%s and %s); build "
               "mpibench with the program's\n",
               libraries.begin()->c_str(), libraries.rbegin()->c_str());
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
