#pragma once

#include <semaphore.h>

#include <functional>
#include <optional>

#include "system/mpi/harness.hpp"

namespace mpibench::system {

/// Lets ranks sleep until rank 0 is ready, so that another job can use their cores. One rank on
/// each other node polls twice a millisecond; all others use no CPU at all.
class SleepingBarrier {
 public:
  /// Collective.
  explicit SleepingBarrier(const mpi::Harness& ranks);
  SleepingBarrier(const SleepingBarrier&) = delete;
  SleepingBarrier& operator=(const SleepingBarrier&) = delete;
  ~SleepingBarrier();

  /// Collective. The first rank calls `block`, and the others sleep until it has returned.
  void wait_for(const std::function<void()>& block) const;

 private:
  const mpi::Harness& ranks_;
  mpi::Harness node_;
  /// Wakes this node's ranks. Null without named semaphores: they then all poll, as `pollers_`.
  sem_t* semaphore_ = nullptr;
  std::optional<mpi::Harness> pollers_;
};

}  // namespace mpibench::system
