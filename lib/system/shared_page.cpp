#include "system/shared_page.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <random>
#include <string>

namespace mpibench::system {
namespace {

constexpr size_t page_bytes = 4096;

}  // namespace

SharedPage::SharedPage(const mpi::Harness& ranks) : mapped_(MAP_FAILED) {
  const bool owns = ranks.rank() == 0;
  const std::string name =
      ranks.broadcast(fmt::format("/mpibench-{}-{:x}", ::getpid(), std::random_device()()));
  int file = owns ? ::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600) : -1;
  // Allocated now, or a full /dev/shm would crash the first access.
  const bool exists = ranks.broadcast(file >= 0 && ::posix_fallocate(file, 0, page_bytes) == 0);
  if (exists && !owns) file = ::shm_open(name.c_str(), O_RDWR, 0);
  if (exists && file >= 0)
    mapped_ = ::mmap(nullptr, page_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  usable_ = !ranks.any(mapped_ == MAP_FAILED);
  if (file >= 0) ::close(file);
  if (owns && file >= 0) ::shm_unlink(name.c_str());
}

SharedPage::~SharedPage() {
  if (mapped_ != MAP_FAILED) ::munmap(mapped_, page_bytes);
}

}  // namespace mpibench::system
