#include "measure/turn_taking.hpp"

#include <fmt/format.h>

#include <ctime>

#include "measure/watchdog.hpp"
#include "system/clock.hpp"

namespace mpibench::measure {
namespace {

double other_threads_seconds() {
  const auto read = [](clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double all = read(CLOCK_PROCESS_CPUTIME_ID);
  return all - read(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace

void sleep_through(const system::SleepingBarrier& barrier, const std::function<void()>& block) {
  constexpr double most_share = 0.05, slack_seconds = 0.05;
  static double asleep = 0, working = 0;
  asleep -= system::now();
  working -= other_threads_seconds();
  barrier.wait_for(block);
  working += other_threads_seconds();
  asleep += system::now();
  if (working <= most_share * asleep + slack_seconds) return;
  Watchdog::abort_job(fmt::format(
      "this side does not sleep: a thread, such as the library's for progress, used {:.0f}% of a "
      "core in the other sides' turns, and would slow them down too. Compare it with `mpibench ab`",
      100 * working / asleep));
}

}  // namespace mpibench::measure
