#pragma once

#include <algorithm>
#include <cstdint>
#include <ctime>

namespace mpibench::timer {

using Nanoseconds = std::int64_t;
constexpr Nanoseconds one_second = 1'000'000'000;

inline Nanoseconds read_clock(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * one_second + time.tv_nsec;
}

inline timespec as_timespec(Nanoseconds time) { return {time / one_second, time % one_second}; }

/// When one side of a race runs. A cycle is a turn of this side, and then one of each other side.
/// Its times are those of this host's monotonic clock.
struct Schedule {
  static constexpr Nanoseconds turn_length = 5'000'000;
  /// A side stops a little early, so that all its threads are off the cores when the next begins.
  static constexpr Nanoseconds run_length = turn_length - 100'000;

  int turn = 0, sides = 1;
  /// What to add to this host's clock to get the time that all sides go by.
  Nanoseconds offset = 0;

  std::int64_t cycle_at(Nanoseconds time) const {
    return (time + offset - turn * turn_length) / (sides * turn_length);
  }
  Nanoseconds start_of(std::int64_t cycle) const {
    return (cycle * sides + turn) * turn_length - offset;
  }
  /// A clock that advances only during this side's turns.
  Nanoseconds own_time(Nanoseconds time) const {
    const std::int64_t cycle = cycle_at(time);
    return cycle * run_length + std::min(time - start_of(cycle), run_length);
  }
};

}  // namespace mpibench::timer
