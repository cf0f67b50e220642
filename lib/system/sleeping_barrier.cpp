#include "system/sleeping_barrier.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fmt/format.h>

#include <chrono>
#include <random>
#include <string>

namespace mpibench::system {

SleepingBarrier::SleepingBarrier(const mpi::Harness& ranks) : ranks_(ranks), node_(ranks.node()) {
  const bool is_first = node_.rank() == 0;
  const std::string name =
      node_.broadcast(fmt::format("/mpibench-{}-{:x}", ::getpid(), std::random_device()()));
  sem_t* opened = is_first ? ::sem_open(name.c_str(), O_CREAT | O_EXCL, 0600, 0) : SEM_FAILED;
  node_.barrier();
  if (!is_first) opened = ::sem_open(name.c_str(), 0);
  if (!node_.any(opened == SEM_FAILED)) {
    semaphore_ = opened;
  } else if (opened != SEM_FAILED) {
    ::sem_close(opened);
  }
  if (is_first) ::sem_unlink(name.c_str());
  pollers_ = ranks.split(is_first || semaphore_ == nullptr ? std::optional(0) : std::nullopt,
                         ranks.rank());
}

SleepingBarrier::~SleepingBarrier() {
  if (semaphore_ != nullptr) ::sem_close(semaphore_);
}

void SleepingBarrier::wait_for(const std::function<void()>& block) const {
  if (ranks_.rank() == 0) block();
  if (pollers_) {
    pollers_->rest_until_all_arrive(std::chrono::microseconds(500));
    for (int i = 1; semaphore_ != nullptr && i < node_.size(); ++i) ::sem_post(semaphore_);
  } else {
    while (::sem_wait(semaphore_) != 0) continue;  // interrupted
  }
  ranks_.barrier();
}

}  // namespace mpibench::system
