#pragma once

#include <chrono>

namespace mpibench::system {

/// Seconds on this node's monotonic clock.
inline double now() {
  using Clock = std::chrono::steady_clock;
  // From the first reading, so that a double keeps its nanoseconds however long the node is up.
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double>(Clock::now() - origin).count();
}

/// The seconds that one reading takes.
inline double clock_cost() {
  constexpr int readings = 64;
  double least = 1;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double start = now();
    for (int i = 1; i < readings; ++i) now();
    least = std::min(least, (now() - start) / readings);
  }
  return least;
}

}  // namespace mpibench::system
