#include "measure/timer.hpp"

#include "measure/watchdog.hpp"
#include "stats/median.hpp"
#include "system/clock.hpp"
#include "system/core_watch.hpp"

namespace mpibench::measure {
namespace {

constexpr int max_late_starts = 8;

}  // namespace

Timer::Timer(Team& team, Workload& workload, Mapping& memory, const Settings& settings,
             std::vector<TimedMethod>& timed_methods, const TurnTaking* turn_taking)
    : team_(team),
      workload_(workload),
      memory_(memory),
      settings_(settings),
      timed_methods_(timed_methods),
      turn_taking_(turn_taking) {
  if (settings.start_by_clock && settings.collective)
    deadline_.emplace(team.control, settings.max_time);
  start_ = system::now();
}

std::vector<Sample> Timer::run_round(std::span<const Slot> slots) {
  if (deadline_) deadline_->refresh();
  std::vector<double> shared;
  system::CoreWatch watch;
  for (const Slot& slot : slots) {
    const Sample mine = sample(timed_methods_[slot.method], slot.iterations);
    const bool disturbed = watch.lost_core() && !settings_.shares_cores;
    shared.insert(shared.end(), {mine.seconds, mine.cost, disturbed ? 1.0 : 0.0});
  }
  shared.push_back(system::now() - start_);
  team_.control.reduce(shared, MPI_MAX);

  elapsed_ = shared.back();
  std::vector<Sample> samples(slots.size());
  for (size_t i = 0; i < slots.size(); ++i)
    samples[i] = {shared[3 * i], shared[3 * i + 1], shared[3 * i + 2] > 0};
  return samples;
}

void Timer::keep_round() {
  for (TimedMethod& timed : timed_methods_) {
    timed.own_seconds.push_back(timed.latest.own_seconds);
    timed.started_late = timed.started_late || timed.latest.started_late;
    if (team_.control.rank() == 0)
      std::ranges::copy(timed.latest.single_seconds, std::back_inserter(timed.single_seconds));
  }
}

void Timer::await_turn(std::span<Slot> slots) {
  const double start = system::now();
  Watchdog::pause();
  Iterations agreed;
  for (const Slot& slot : slots) agreed[timed_methods_[slot.method].name] = slot.iterations;
  sleep_through(turn_taking_->barrier, [&] { turn_taking_->ask(agreed); });
  for (Slot& slot : slots) {
    // Cap the agreed count, or a side with a far slower transport would take very long samples.
    const int64_t wanted = std::min(agreed[timed_methods_[slot.method].name], 4 * slot.iterations);
    slot.iterations *= std::max<int64_t>(team_.control.broadcast(wanted) / slot.iterations, 1);
  }
  start_ += system::now() - start;
  Watchdog::resume();
}

double Timer::probe() {
  const double start = system::now();
  team_.probes.read();
  return team_.control.max(system::now() - start);
}

Sample Timer::sample(TimedMethod& timed, int64_t iterations) {
  detail::Method& method = *timed.method;
  Watchdog::enter_method(timed.name);
  method.begin();
  team_.control.barrier();
  method.run_batch(1);  // untimed: another method or a probe has had the caches
  workload_.step = 0;

  const auto count = static_cast<double>(iterations);
  Sample result{};
  if (settings_.collective || settings_.time_singly || settings_.buffers == Buffers::written ||
      workload_.profile.after_barrier) {
    std::vector<double>& singles = timed.latest.single_seconds;
    singles.resize(iterations);
    const double start = system::now();
    time_each(timed);
    result.cost = (system::now() - start) / count;
    timed.latest.own_seconds = stats::mean(singles);
    combine_ranks(singles);
    result.seconds = stats::mean(singles);
  } else {
    result.seconds = result.cost = time_batch(method, iterations) / count;
    timed.latest.own_seconds = result.seconds;
    if (workload_.profile.averaged) combine_ranks({&result.seconds, 1});
  }
  method.end();
  // A rank that is done early waits here, so that a hang is blamed on the right method.
  team_.control.barrier();
  return result;
}

void Timer::combine_ranks(std::span<double> seconds) const {
  if (!workload_.profile.averaged) return team_.control.reduce(seconds, MPI_MAX);
  const double timekeepers = team_.control.sum(workload_.profile.keeps_time ? 1 : 0);
  team_.control.reduce(seconds, MPI_SUM);
  for (double& sum : seconds) sum /= timekeepers;
}

double Timer::time_batch(detail::Method& method, int64_t iterations) {
  const double start = system::now();
  method.run_batch(iterations);
  const double seconds = system::now() - start;
  return workload_.profile.keeps_time ? seconds : 0;
}

void Timer::time_each(TimedMethod& timed) {
  timed.latest.started_late = false;
  for (double& seconds : timed.latest.single_seconds) {
    seconds = time_once(*timed.method);
    for (int late = 1; deadline_ && !deadline_->all_were_on_time(); ++late) {
      if (late == max_late_starts || deadline_->has_given_up()) {
        timed.latest.started_late = true;
        break;
      }
      memory_.rotate();
      seconds = time_once(*timed.method);
    }
    detail::advance(workload_);
  }
}

double Timer::time_once(detail::Method& method) {
  const bool rewrite = settings_.buffers == Buffers::written;
  if (rewrite) memory_.on_host([&] { method.payload().write(++pass_); });
  if (!deadline_ && (rewrite || settings_.collective || workload_.profile.after_barrier))
    team_.control.barrier();
  const double start = deadline_ ? deadline_->wait() : system::now();
  method.run_once();
  const double seconds = system::now() - start;
  return workload_.profile.keeps_time ? seconds : 0;
}

}  // namespace mpibench::measure
