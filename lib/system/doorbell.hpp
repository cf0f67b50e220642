#pragma once

#include <semaphore.h>

#include <functional>
#include <optional>

#include "mpi/harness.hpp"

namespace mpibench::system {

/// Lets ranks sleep until the first of them is ready, so that another job has their cores. One rank
/// of each further node looks twice a millisecond; all others use no CPU at all.
class Doorbell {
 public:
  /// Collective.
  explicit Doorbell(const mpi::Harness& ranks);
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;
  ~Doorbell();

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
