#include <dlfcn.h>

#include <ctime>

#include "faults.hpp"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real =
      reinterpret_cast<int (*)(clockid_t, timespec*)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  // Never freed, since the clock is read until the process is gone.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
  static const auto& skews = *new std::vector(interpose::faults_in("clock_gettime"));
  const int result = real(clock, time);
  if (skews.empty() || clock != CLOCK_MONOTONIC) return result;

  constexpr std::int64_t billion = 1'000'000'000;
  std::int64_t ns = time->tv_sec * billion + time->tv_nsec;
  static const std::int64_t first = ns;
  ns += static_cast<std::int64_t>(skews[0].us * 1e3 +
                                  skews[0].fraction * static_cast<double>(ns - first));
  *time = {ns / billion, ns % billion};
  return result;
}
