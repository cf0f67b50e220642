#pragma once

#include <semaphore.h>

#include <functional>
#include <optional>

#include "system/mpi/harness.hpp"

namespace mpibench::system {

/// Lets ranks sleep until the first of them is ready, so that another job has their cores. One rank
/// of each further node looks twice a millisecond; all others use no CPU at all.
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
  /// Null on a node that has no named semaphores. All its ranks are then among the `lookouts_`.
  sem_t* bell_ = nullptr;
  std::optional<mpi::Harness> lookouts_;
};

}  // namespace mpibench::system
