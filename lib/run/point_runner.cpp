#include "run/point_runner.hpp"

#include <fmt/format.h>

#include "measure/point.hpp"
#include "run/turns.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/host.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/processors.hpp"

namespace mpibench::run {
namespace {

struct Message {
  Assignment assignment;
  std::optional<ExitCode> exit_code;
};

/// The rest is for the MPI library and the system.
constexpr double default_memory_share = 0.8;

bool is_left_out(const Assignment& assignment, size_t method) {
  return (assignment.failed_methods >> method) & 1;
}

measure::Measurement measure_methods(measure::Team& team, Workload& workload,
                                     measure::Mapping& memory,
                                     const scenario::PlannedSeries& series,
                                     const measure::Settings& settings,
                                     const Assignment& assignment, Random random,
                                     const measure::TurnTaking* turn_taking) {
  std::vector<measure::NamedMethod> named_methods;
  for (size_t i = 0; i < series.methods.size(); ++i) {
    const scenario::ChosenMethod& method = series.methods[i];
    if (!is_left_out(assignment, i)) named_methods.push_back({method.name.c_str(), method.entry});
  }
  auto measurement =
      measure_point(team, workload, memory, named_methods, settings, random, turn_taking);
  for (size_t i = 0; i < series.methods.size(); ++i) {
    auto& outcomes = measurement.outcomes;
    if (is_left_out(assignment, i))
      outcomes.insert(outcomes.begin() + i, {results::Status::failed});
  }
  return measurement;
}

}  // namespace

PointRunner::PointRunner(const LaunchContext& launch, measure::Watchdog& watchdog)
    : launch_(launch),
      watchdog_(watchdog),
      memory_limit_(launch.options.max_memory.value_or(
          default_memory_share * static_cast<double>(system::available_memory()) /
          static_cast<double>(std::max<std::int64_t>(launch.options.sides, 1)))) {}

std::vector<TeamResult> PointRunner::run_on_all(const Assignment& assignment) {
  launch_.world.broadcast(Message{assignment});
  std::vector<TeamResult> results = run_own_part(assignment);
  if (fatal_) throw RunError(*fatal_);
  return results;
}

void PointRunner::stop_others(ExitCode code) {
  launch_.world.broadcast(Message{.exit_code = code});
}

ExitCode PointRunner::serve() {
  while (true) {
    const Message message = launch_.world.broadcast(Message{});
    if (message.exit_code) return *message.exit_code;
    run_own_part(message.assignment);
  }
}

std::vector<TeamResult> PointRunner::run_own_part(const Assignment& assignment) {
  const scenario::PlannedSeries& series = launch_.plan.series[assignment.series];
  const results::Row point = blank_rows(launch_.columns, series, assignment.bytes).front();
  watchdog_.enter_point(describe_point(point), point_id(point), series.settings.max_time);
  std::optional<TeamResult> own;
  try {
    form_team(series, assignment);
    if (team_) own = measure(assignment, point_id(point));
  } catch (const std::bad_alloc&) {
    measure::Watchdog::abort_job("out of memory; --max-memory skips points that need too much");
  } catch (const std::exception& error) {
    measure::Watchdog::abort_job(error.what());
  }
  if (series.ranks < launch_.world.size()) {
    // Ranks outside the team can't tell the other sides' turns from a hang.
    const bool racing = launch_.options.sides > 0;
    if (racing && !team_) measure::Watchdog::pause();
    launch_.world.rest_until_all_arrive();
    if (racing && !team_) measure::Watchdog::resume();
  }
  if (launch_.options.sides > 0 && launch_.world.rank() != 0) discard_input();
  std::vector<TeamResult> results = gather(own, launch_.world);
  if ((fatal_ = launch_.world.first(fatal_))) fatal_ = describe_point(point) + ": " + *fatal_;
  measure::Watchdog::leave_point();
  if (launch_.options.sides > 0 && launch_.world.rank() == 0 && system::has_many_teams(series.team))
    say_busy();
  return results;
}

void PointRunner::form_team(const scenario::PlannedSeries& series, const Assignment& assignment) {
  if (formed_for_ == series.team && !system::has_many_teams(series.team)) return;
  formed_for_ = series.team;
  barrier_.reset();
  team_.reset();
  const system::Topology& topology = launch_.topology;
  const auto place =
      place_in_team(series.team, topology.machine, topology.location, assignment.pairing);
  const bool takes_part = place && assignment.only_team.value_or(place->team) == place->team;
  if (auto members = launch_.world.split(takes_part ? std::optional(place->team) : std::nullopt,
                                         takes_part ? place->position : 0)) {
    team_.emplace(std::move(*members), topology.oversubscribed);
    team_number_ = place->team;
    // Only rank 0 can ask for a turn, so a point with many teams is one long turn.
    if (launch_.options.sides > 0 && !system::has_many_teams(series.team))
      barrier_.emplace(team_->control);
  }
}

std::optional<TeamResult> PointRunner::measure(const Assignment& assignment,
                                               const std::string& point) {
  const scenario::PlannedSeries& series = launch_.plan.series[assignment.series];
  const mpi::Harness& control = team_->control;
  const auto memory = memory_for(series, control.rank());
  const auto workload = series.make_workload(assignment.size, control.rank(), control.size(),
                                             team_->measured, *memory);
  const Profile& profile = workload->profile;
  const std::int64_t needed = memory->bytes_needed(profile.typical_bytes());
  const system::Processors& here = system::processors();
  const bool crowded =
      profile.threads > 1 &&
      control.any(profile.threads > here.count_allowed_cores() ||
                  profile.threads * team_->node.size() > std::ssize(here.allowed_cores));
  measure::Settings settings = series.settings;
  settings.shares_cores = crowded || launch_.topology.oversubscribed;

  measure::Measurement measurement;
  const int sharers = series.needs_device() ? count_sharers(*memory) : 0;
  Fault reason = series.needs_device() ? lack_of_device(*memory, sharers) : std::nullopt;
  if (!reason) reason = lack_of_memory(series, needed);
  bool allocated = false;
  if (!reason)
    reason = control.first(
        measure::skip_in([&] { allocated = memory->allocate(profile.typical_bytes()); }));
  if (reason) {
    measurement.outcomes.assign(series.methods.size(), {results::Status::skipped, *reason});
  } else if (control.any(!allocated)) {
    if (!allocated)
      fatal_ =
          fmt::format("rank {} cannot allocate {}; --max-memory skips points that need too much",
                      launch_.world.rank(), format_bytes(needed));
    return std::nullopt;
  } else {
    const Random random(launch_.seed + stable_hash(point));
    std::optional<measure::TurnTaking> turn_taking;
    if (barrier_)
      turn_taking.emplace(measure::TurnTaking{*barrier_, std::bind_front(ask_for_turn, point),
                                              launch_.options.fewest_turns});
    measurement = measure_methods(*team_, *workload, *memory, series, settings, assignment, random,
                                  turn_taking ? &*turn_taking : nullptr);
  }

  name_the_ends(measurement, series.team);
  const bool shares_device = series.needs_device() && control.any(sharers > 1);
  const bool lacks_cuda_ipc = series.spaces == std::array{Space::device, Space::device} &&
                              control.any(team_->node.size() > 1 && mpi::lacks_cuda_ipc());
  const device::Description& own = device::local();
  const Fault device = series.needs_device()
                           ? control.first(own.lacking || memory->space() == Space::host
                                               ? Fault()
                                               : own.name + ", " + own.driver)
                           : Fault();
  if (control.rank() != 0) return std::nullopt;
  return TeamResult{
      .team = team_number_,
      .nodes = team_->nodes,
      .payload_bytes = profile.mean_bytes.value_or(static_cast<double>(profile.bytes)),
      .streams = profile.streams,
      .crowded = crowded,
      .device = device.value_or(""),
      .shares_device = shares_device,
      .lacks_cuda_ipc = lacks_cuda_ipc,
      .measurement = std::move(measurement)};
}

std::optional<std::string> PointRunner::lack_of_memory(const scenario::PlannedSeries& series,
                                                       std::int64_t needed) const {
  auto on_node = static_cast<std::int64_t>(team_->node.sum(static_cast<double>(needed)));
  if (team_->nodes == 1 && !series.team.one_at_a_time)
    on_node *= teams_at_once(series.team, launch_.topology.machine);
  std::optional<std::string> reason;
  if (on_node > memory_limit_) {
    reason = fmt::format("needs {} of memory on {}, and --max-memory is {}", format_bytes(on_node),
                         system::host_name(), format_bytes(memory_limit_));
  }
  return team_->control.first(reason);
}

int PointRunner::count_sharers(const measure::Mapping& memory) const {
  const auto address = static_cast<int>(stable_hash(device::local().address) >> 34);
  const bool uses_one = memory.bytes_on_device() > 0 && !device::local().lacking;
  const auto sharers = team_->node.split(uses_one ? std::optional(address) : std::nullopt, 0);
  return sharers ? sharers->size() : 0;
}

std::optional<std::string> PointRunner::lack_of_device(const measure::Mapping& memory,
                                                       int sharers) const {
  Fault reason = memory.space() == Space::host ? std::nullopt : device::local().lacking;
  if (!reason && sharers > 0) {
    const auto sides = static_cast<double>(std::max<std::int64_t>(launch_.options.sides, 1));
    const auto room = static_cast<std::int64_t>(default_memory_share *
                                                static_cast<double>(device::free_bytes()) / sides);
    const std::int64_t needed = sharers * memory.bytes_on_device(),
                       limit = launch_.options.max_memory.value_or(room);
    if (needed > limit)
      reason = fmt::format("needs {} of memory on the device, and --max-memory is {}",
                           format_bytes(needed), format_bytes(limit));
  }
  return team_->control.first(reason);
}

void PointRunner::name_the_ends(measure::Measurement& measurement,
                                const TeamRequest& request) const {
  const auto name =
      end_name(request, launch_.topology.machine, launch_.topology.location, system::host_name());
  if (!name) return;
  const int pairs = team_->control.size() / 2;
  for (measure::Outcome& outcome : measurement.outcomes) {
    const int leader = outcome.slowest_rank % pairs;
    outcome.host_a = team_->control.broadcast(*name, leader);
    outcome.host_b = team_->control.broadcast(*name, leader + pairs);
  }
}

}  // namespace mpibench::run
