#pragma once

#include "measure/shared_clock.hpp"

namespace mpibench::measure {

/// Starts all ranks at one moment of a shared clock, in place of the library's barrier, which lets
/// them go at different times in each library. All members are collective.
class DeadlineStart {
 public:
  /// `max_time` is the point's, which waiting must not overrun by much.
  DeadlineStart(const mpi::Harness& team, double max_time);

  void refresh() { clock_.refresh(); }
  /// Agrees on a moment and waits for it. Returns it, on this rank's clock.
  double wait();
  /// Whether every rank made the last deadline. If not, the next one gives them longer.
  bool all_were_on_time();
  /// Whether waiting has cost so much time that late starts are now accepted.
  bool has_given_up() const { return patience_ <= 0; }

 private:
  const mpi::Harness& team_;
  SharedClock clock_;
  double notice_, max_notice_, patience_;
  double asked_ = 0;
  bool late_ = false;
};

}  // namespace mpibench::measure
