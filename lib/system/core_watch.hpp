#pragma once

#include <sys/resource.h>

#include <utility>

#include "system/clock.hpp"

namespace mpibench::system {

/// Notices when the scheduler gives this process's core to another process.
class CoreWatch {
 public:
  /// Whether it did so for a quarter of the time since the last call. A competing process takes
  /// half; kernel threads take up to a sixth when a method frees much memory. Time that the process
  /// spends waiting by choice, or in its other threads, does not count as lost.
  bool lost_core() {
    const Reading before = std::exchange(last_, read());
    return last_.preemptions > before.preemptions &&
           last_.running - before.running < 0.75 * (last_.wall - before.wall);
  }

 private:
  struct Reading {
    double wall, running;
    long preemptions;
  };

  static Reading read() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    const auto seconds = [](const timeval& time) {
      return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    };
    return {now(), seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_nivcsw};
  }

  Reading last_ = read();
};

}  // namespace mpibench::system
