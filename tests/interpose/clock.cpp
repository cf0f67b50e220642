#include <dlfcn.h>

#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <ctime>

#include "faults.hpp"

namespace {

constexpr std::int64_t billion = 1'000'000'000;

bool counts_readings() {
  static const bool counts = std::getenv("MPIBENCH_COUNTING_CLOCK") != nullptr;
  return counts;
}

/// mpibench and the faults read the clock through the C++ library, and MPI reads it directly.
bool is_cxx_library(const void* caller) {
  static const void* known = nullptr;
  Dl_info found{};
  if (caller != known && ::dladdr(caller, &found) != 0 &&
      std::strstr(found.dli_fname, "c++.so") != nullptr)
    known = caller;
  return caller == known;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real =
      reinterpret_cast<int (*)(clockid_t, timespec*)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  // Never freed, since the clock is read until the process is gone.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
  static const auto& skews = *new std::vector(interpose::faults_in("clock_gettime"));
  const int result = real(clock, time);
  if (counts_readings() && clock == CLOCK_MONOTONIC &&
      is_cxx_library(__builtin_return_address(0))) {
    static std::atomic<std::int64_t> us = 0;
    static thread_local const bool is_main_thread = ::gettid() == ::getpid();
    const std::int64_t ns = 1000 * (us += is_main_thread ? 1 : 0);
    *time = {ns / billion, ns % billion};
  }
  if (skews.empty() || clock != CLOCK_MONOTONIC) return result;

  std::int64_t ns = time->tv_sec * billion + time->tv_nsec;
  static const std::int64_t first = ns;
  ns += static_cast<std::int64_t>(skews[0].us * 1e3 +
                                  skews[0].fraction * static_cast<double>(ns - first));
  *time = {ns / billion, ns % billion};
  return result;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getrusage(int who, rusage* usage) noexcept {
  static const auto real = reinterpret_cast<int (*)(int, rusage*)>(::dlsym(RTLD_NEXT, "getrusage"));
  const int result = real(who, usage);
  if (counts_readings()) usage->ru_nivcsw = 0;
  return result;
}
