#include "measure/point.hpp"

#include <fmt/format.h>

#include <numeric>

#include "measure/defect.hpp"
#include "measure/patience.hpp"
#include "measure/timer.hpp"
#include "measure/validation.hpp"
#include "measure/watchdog.hpp"
#include "stats/median.hpp"
#include "support/error.hpp"
#include "support/units.hpp"
#include "system/clock.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::measure {
namespace {

using results::Status;

/// A 99th percentile needs ten values above it.
constexpr int64_t min_singles_for_p99 = 1000;

void check_needs(const Needs& needs, const Workload& workload) {
  if (needs.call != nullptr && mpi::find_call(needs.call) == nullptr) {
    throw Skip(fmt::format("this MPI library has no {}", needs.call));
  }
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  if (level < needs.thread_level) {
    throw Skip("needs --thread-level " + mpi::thread_level_name(needs.thread_level));
  }
  if (!needs.takes(workload.memory.space()))
    throw Skip("does not take arrays in this memory space");
  const Space space = workload.memory.space();
  if (device::is_on_device(space) && !needs.stages) mpi::require_cuda_aware(space);
}

void check_defects(std::string_view method, const Workload& workload, const Settings& settings) {
  const auto* known = dynamic_cast<const KnownDefects*>(&workload);
  const std::optional<Defect> defect = known != nullptr ? known->defect(method) : std::nullopt;
  if (!defect) return;
  if (defect->effect == Defect::Effect::crash) throw Skip(defect->cause);
  if (!settings.methods_named)
    throw Skip(defect->cause + "; name it in `methods` to run it anyway");
}

/// Sets a quick method up several times, since the first also pays for the library's cold start.
std::unique_ptr<detail::Method> set_up(const detail::MethodEntry& entry, Workload& workload,
                                       const Settings& settings, const mpi::Harness& team,
                                       Outcome& outcome) {
  std::unique_ptr<detail::Method> method;
  // Agreed first: a set-up may be collective, and the two ends of a pair may differ in their needs.
  const auto check = [&] {
    check_needs(entry.needs, workload);
    check_defects(entry.name, workload, settings);
  };
  if (const Fault reason = team.first(skip_in(check))) {
    outcome = {.status = Status::skipped, .note = *reason};
    return nullptr;
  }
  std::vector<double> times_us;
  do {
    method.reset();
    team.barrier();
    const double start = system::now();
    Fault reason = skip_in([&] { method = entry.set_up(workload); });
    times_us.push_back(team.max(system::now() - start) * 1e6);
    if ((reason = team.first(reason))) {
      outcome = {.status = Status::skipped, .note = *reason};
      return nullptr;
    }
  } while (entry.has_setup && times_us.size() < 5 && times_us.back() < 2000);

  if (entry.has_setup) outcome.setup_us = stats::median(times_us);
  outcome.sent_bytes = method->sent_bytes();
  outcome.note = method->note();
  if (outcome.note.empty()) outcome.note = workload.remark;
  return method;
}

Outcome cut_short(double seconds, const Profile& profile) {
  const double us = seconds * 1e6 / profile.operations;
  return {
      .status = Status::skipped,
      .note = fmt::format("cut short: an operation takes at least {}; raise `max_time` to time it",
                          format_time(us)),
      .figures = {{std::string(results::lower_bound_figure), us}}};
}

/// For each name the method, set up and validated, or else null, with the cause in its outcome.
std::vector<std::unique_ptr<detail::Method>> get_ready(
    const std::vector<NamedMethod>& named, Workload& workload, const Settings& settings,
    const mpi::Harness& team, const std::function<bool(detail::Method&, Outcome&)>& is_valid,
    std::vector<Outcome>& outcomes) {
  Patience patience(workload, settings, team);
  std::vector<size_t> order(named.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](size_t i) { return !patience.divides(named[i].entry->name); });
  std::vector<std::unique_ptr<detail::Method>> methods(named.size());
  std::vector<double> seconds(named.size());
  for (const size_t i : order) {
    const detail::MethodEntry& entry = *named[i].entry;
    Watchdog::enter_method(named[i].name);
    auto method = set_up(entry, workload, settings, team, outcomes[i]);
    if (!method) continue;
    if (const auto bound = patience.try_parts(entry.name)) {
      outcomes[i] = cut_short(*bound, workload.profile);
    } else if (is_valid(*method, outcomes[i])) {
      seconds[i] = patience.try_whole(*method, entry.role);
      methods[i] = std::move(method);
    }
  }
  for (const size_t i : order) {
    const auto bound = patience.bound_for(seconds[i]);
    if (!bound) continue;
    outcomes[i] = cut_short(*bound, workload.profile);
    methods[i].reset();
  }
  return methods;
}

std::vector<double> to_us_per_operation(std::vector<double> seconds, const Profile& profile) {
  for (double& time : seconds) time *= 1e6 / profile.operations;
  return seconds;
}

void record_times(Outcome& outcome, Timer::TimedMethod& timed, const Profile& profile,
                  bool collective, const mpi::Harness& team) {
  if (std::ssize(timed.single_seconds) >= min_singles_for_p99) {
    outcome.p99_us =
        stats::quantile(to_us_per_operation(std::move(timed.single_seconds), profile), 0.99);
  }
  outcome.started_late = timed.started_late;
  std::vector<double> own_us = to_us_per_operation(std::move(timed.own_seconds), profile);
  outcome.slowest_rank = team.rank_of_max(stats::median(own_us));
  if (collective) {
    team.reduce(own_us, MPI_SUM);
    outcome.rank_mean_us = stats::median(own_us) / team.size();
  }
}

}  // namespace

Measurement measure_point(Team& team, Workload& workload, Mapping& memory,
                          const std::vector<NamedMethod>& named_methods, const Settings& settings,
                          Random& order, const TurnTaking* turn_taking) {
  Measurement result{std::vector<Outcome>(named_methods.size())};
  Pass pass = 0;
  const auto is_valid = [&](detail::Method& method, Outcome& outcome) {
    const Fault fault = validate(method, workload, memory, team.control, pass);
    if (fault) outcome = {.status = Status::invalid, .note = *fault};
    return !fault;
  };

  if (const Fault obstacle = team.control.first(skip_in([&] { workload.prepare(); }))) {
    result.outcomes.assign(named_methods.size(), {.status = Status::skipped, .note = *obstacle});
    return result;
  }

  std::vector<std::unique_ptr<detail::Method>> methods;
  std::vector<Timer::TimedMethod> timed_methods;
  std::vector<Outcome*> outcomes;
  auto ready =
      get_ready(named_methods, workload, settings, team.control, is_valid, result.outcomes);
  for (size_t i = 0; i < ready.size(); ++i) {
    if (!ready[i]) continue;
    timed_methods.push_back({ready[i].get(), named_methods[i].name});
    outcomes.push_back(&result.outcomes[i]);
    methods.push_back(std::move(ready[i]));
  }
  if (timed_methods.empty()) return result;

  const Sampling sampling{.methods = timed_methods.size(),
                          .precision = settings.precision,
                          .max_time = settings.max_time,
                          .sequence = workload.profile.sequence,
                          .clock_cost = team.control.max(system::clock_cost()),
                          .min_iterations = settings.time_singly ? min_singles_for_p99 : 0,
                          .fewest_turns = turn_taking != nullptr ? turn_taking->fewest_turns : 0};
  Timer timer(team, workload, memory, settings, timed_methods, turn_taking);
  Rounds rounds = sample_rounds(timer, sampling, order);
  result.disturbed = rounds.disturbed;
  result.probes = team.probes.take(team.control);

  for (size_t i = 0; i < timed_methods.size(); ++i) {
    Watchdog::enter_method(timed_methods[i].name);
    outcomes[i]->iterations = rounds.iterations[i];
    outcomes[i]->samples_us = to_us_per_operation(std::move(rounds.seconds[i]), workload.profile);
    auto first = outcomes[i]->samples_us.begin();
    for (const size_t end : rounds.turn_ends) {
      const auto last = outcomes[i]->samples_us.begin() + end;
      outcomes[i]->turns_us.push_back(stats::median({std::exchange(first, last), last}));
    }
    record_times(*outcomes[i], timed_methods[i], workload.profile, settings.collective,
                 team.control);
    outcomes[i]->figures = methods[i]->figures();
    if (team.control.rank() == 0)
      outcomes[i]->figures.merge(workload.figures(stats::median(outcomes[i]->samples_us)));
    is_valid(*methods[i], *outcomes[i]);
    methods[i].reset();
  }
  Watchdog::enter_method("");
  return result;
}

}  // namespace mpibench::measure
