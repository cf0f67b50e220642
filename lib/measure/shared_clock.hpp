#pragma once

#include <functional>

#include "system/mpi/harness.hpp"

namespace mpibench::measure {

/// How far another clock is ahead of the local one: an offset that drifts at a steady rate.
class ClockModel {
 public:
  /// At this local time, the other clock was `offset` ahead.
  void observe(double local, double offset);
  /// Whether the time since the last observation is longer than the span of all of them.
  bool is_stale(double local) const { return local - anchor_ > anchor_ - first_anchor_; }

  double to_shared(double local) const { return local + offset_ + drift_ * (local - anchor_); }
  double to_local(double shared) const {
    return (shared - offset_ + drift_ * anchor_) / (1 + drift_);
  }

 private:
  bool is_first_ = true;
  double first_anchor_ = 0, first_offset_ = 0;
  double anchor_ = 0, offset_ = 0;
  double drift_ = 0;
};

/// Rank 0's clock, as each rank can compute it from its own.
class SharedClock : public ClockModel {
 public:
  /// Collective. `local` reads this rank's clock, in seconds.
  SharedClock(const mpi::Harness& team, std::function<double()> local);

  /// Collective. Measures the clocks again if the model has aged.
  void refresh();

 private:
  void synchronise();
  void get_time_from(int source);
  void give_time(int asker) const;

  const mpi::Harness& team_;
  std::function<double()> local_;
};

}  // namespace mpibench::measure
