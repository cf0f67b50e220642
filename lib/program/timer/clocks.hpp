#pragma once

#include "program/timer/schedule.hpp"
#include "system/mpi/harness.hpp"

namespace mpibench::timer {

struct ClockOffset {
  /// What to add to this host's monotonic clock to get rank 0's.
  Nanoseconds value = 0;
  /// The most by which that can be wrong.
  Nanoseconds error = 0;
};

/// Collective.
ClockOffset measure_offset(const mpi::Harness& world);

}  // namespace mpibench::timer
