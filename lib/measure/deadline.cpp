#include "measure/deadline.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "system/clock.hpp"

namespace mpibench::measure {
namespace {

constexpr double min_notice = 5e-6;

constexpr double tolerance = 1e-6;

}  // namespace

DeadlineStart::DeadlineStart(const mpi::Harness& team, double max_time)
    : team_(team),
      clock_(team, system::now),
      notice_(min_notice),
      max_notice_(std::clamp(max_time / 10, 1e-3, 0.05)),
      patience_(std::max(2 * max_time, 0.05)) {}

double DeadlineStart::wait() {
  asked_ = system::now();
  const double deadline = clock_.to_local(team_.max(clock_.to_shared(system::now())) + notice_);
  double left = deadline - system::now();
  late_ = left < 0;
  for (; left > 0; left = deadline - system::now()) {
    if (left > 100e-6) std::this_thread::yield();
  }
  late_ = late_ || left < -tolerance;
  return deadline;
}

bool DeadlineStart::all_were_on_time() {
  // What an attempt really took, since ranks that share a core wait for the scheduler too.
  std::array<double, 2> worst{late_ ? 1.0 : 0.0, system::now() - asked_};
  team_.reduce(worst, MPI_MAX);
  const bool on_time = worst[0] == 0;
  patience_ -= on_time ? notice_ : worst[1];
  notice_ = has_given_up() ? min_notice
                           : std::clamp(notice_ * (on_time ? 0.97 : 1.5), min_notice, max_notice_);
  return on_time;
}

}  // namespace mpibench::measure
