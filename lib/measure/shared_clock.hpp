#pragma once

#include <functional>

#include "mpi/harness.hpp"

namespace mpibench::measure {

/// Rank 0's clock, as each rank can compute it from its own: an offset and a drift.
class SharedClock {
 public:
  /// Collective. `local` reads this rank's clock, in seconds.
  SharedClock(const mpi::Harness& team, std::function<double()> local);

  /// Collective. Measures the clocks again if the model has aged.
  void refresh();

  double to_shared(double local) const { return local + offset_ + drift_ * (local - anchor_); }
  double to_local(double shared) const {
    return (shared - offset_ + drift_ * anchor_) / (1 + drift_);
  }

 private:
  void synchronise();
  void learn_from(int teacher);
  void teach(int learner) const;

  const mpi::Harness& team_;
  std::function<double()> local_;
  int fits_ = 0;
  // The first and the latest measurement: when, and how far off.
  double first_anchor_ = 0, first_offset_ = 0;
  double anchor_ = 0, offset_ = 0;
  double drift_ = 0;
};

}  // namespace mpibench::measure
