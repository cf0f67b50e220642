#include "measure/deadline.hpp"

#include <algorithm>
#include <thread>

#include "system/clock.hpp"

namespace mpibench::measure {
namespace {

constexpr double min_notice = 5e-6;
constexpr double max_notice = 0.05;
constexpr double tolerance = 1e-6;

}  // namespace

DeadlineStart::DeadlineStart(const mpi::Harness& team)
    : team_(team), clock_(team, system::now), notice_(min_notice) {}

double DeadlineStart::wait() {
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
  const bool on_time = !team_.any(late_);
  notice_ = std::clamp(notice_ * (on_time ? 0.97 : 1.5), min_notice, max_notice);
  return on_time;
}

}  // namespace mpibench::measure
