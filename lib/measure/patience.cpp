#include "measure/patience.hpp"

#include <algorithm>

#include "device/device.hpp"
#include "system/clock.hpp"

namespace mpibench::measure {
namespace {

/// A method that is so many times slower than another can't win, whatever the noise.
constexpr double hopeless = 20;
/// A few runs don't show the shortest time. So the bound is this share of the quickest.
constexpr double bound_share = 0.5;

}  // namespace

Patience::Patience(Workload& workload, const Settings& settings, const mpi::Harness& team)
    : workload_(workload),
      team_(team),
      is_on_device_(team.any(device::is_on_device(workload.memory.space()))),
      divisible_(is_on_device_ ? dynamic_cast<Divisible*>(&workload) : nullptr),
      limit_alone_(std::max(5.0, 20 * settings.max_time)),
      // Beyond a tenth of the point's time, a method leaves too few rounds to tell the others
      // apart.
      least_limit_(settings.shares_cores ? limit_alone_ : std::max(0.025, settings.max_time / 10)) {
}

bool Patience::divides(std::string_view method) const {
  return divisible_ != nullptr && divisible_->divides(method);
}

std::optional<double> Patience::try_parts(std::string_view method) const {
  constexpr int64_t least_bytes = 1024;
  if (!divides(method)) return std::nullopt;
  const int64_t bytes = team_.broadcast(workload_.profile.bytes);
  for (int64_t parts = 1 << 16; parts > 1; parts /= 4) {
    if (bytes / parts < least_bytes) continue;
    const Trial part = divisible_->part_of(method, 1.0 / static_cast<double>(parts));
    // The first run may also set the library's path up.
    if (time(part) <= limit()) continue;
    const double seconds = quickest_of([&] { return time(part); });
    if (seconds > limit()) return bound_share * seconds;
  }
  return std::nullopt;
}

double Patience::try_whole(detail::Method& method, Role role) {
  if (!is_on_device_) return 0;
  const double seconds = quickest_of([&] {
    method.begin();
    const double taken = time([&] { method.run_once(); });
    method.end();
    return taken;
  });
  if (role != Role::reference) fastest_ = std::min(fastest_, seconds);
  return seconds;
}

std::optional<double> Patience::bound_for(double seconds) const {
  return seconds > limit() ? std::optional(bound_share * seconds) : std::nullopt;
}

double Patience::limit() const {
  return std::isinf(fastest_) ? limit_alone_ : std::max(least_limit_, hopeless * fastest_);
}

/// Repeats a slow run, in case it was only held up, unless that costs seconds.
double Patience::quickest_of(const std::function<double()>& timed_run) const {
  double quickest = timed_run();
  for (int runs = 1; runs < 3 && quickest > least_limit_ && runs * quickest < 1; ++runs)
    quickest = std::min(quickest, timed_run());
  return quickest;
}

double Patience::time(const std::function<void()>& run) const {
  team_.barrier();
  const double start = system::now();
  run();
  return team_.max(system::now() - start);
}

}  // namespace mpibench::measure
