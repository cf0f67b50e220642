#include "run/crew.hpp"

#include <fmt/format.h>

#include "measure/host.hpp"
#include "measure/point.hpp"
#include "results/csv_writer.hpp"
#include "results/reader.hpp"
#include "run/warnings.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::run {
namespace {

using Kind = measure::TeamRequest::Kind;

struct Message {
  Order order;
  std::optional<ExitCode> dismissal;
};

/// The rest is for the MPI library and the system.
constexpr double default_memory_share = 0.8;

bool is_left_out(const Order& order, size_t method) { return (order.failed_methods >> method) & 1; }

measure::Measurement measure_methods(measure::Team& team, measure::Workload& workload,
                                     const scenario::Series& series, const Order& order,
                                     Random random) {
  std::vector<measure::Contender> contenders;
  for (size_t i = 0; i < series.methods.size(); ++i) {
    const scenario::ChosenMethod& method = series.methods[i];
    if (!is_left_out(order, i)) contenders.push_back({method.name.c_str(), method.entry->set_up});
  }
  auto measurement = measure_point(team, workload, contenders, series.settings, random);
  for (size_t i = 0; i < series.methods.size(); ++i) {
    auto& outcomes = measurement.outcomes;
    if (is_left_out(order, i)) outcomes.insert(outcomes.begin() + i, {results::Status::failed});
  }
  return measurement;
}

}  // namespace

Crew::Crew(const Launch& launch, measure::Watchdog& watchdog)
    : launch_(launch),
      watchdog_(watchdog),
      memory_limit_(launch.options.max_memory.value_or(
          default_memory_share * static_cast<double>(measure::available_memory()))) {}

Report Crew::order(const Order& order) {
  launch_.world.broadcast(Message{order});
  Report report;
  if (const auto fatal = carry_out(order, report)) throw RunError(*fatal);
  return report;
}

void Crew::dismiss(ExitCode code) { launch_.world.broadcast(Message{.dismissal = code}); }

ExitCode Crew::obey() {
  while (true) {
    const Message message = launch_.world.broadcast(Message{});
    if (message.dismissal) return *message.dismissal;
    Report unused;
    carry_out(message.order, unused);
  }
}

std::optional<std::string> Crew::carry_out(const Order& order, Report& report) {
  const scenario::Series& series = launch_.plan.series[order.series];
  report.rows = blank_rows(launch_.columns, series, order.bytes);
  const std::string description = describe_point(report.rows.front());
  watchdog_.enter_point(description, point_id(report.rows.front()), series.settings.max_time);

  std::optional<std::string> fatal;
  try {
    form_team(series, order.meeting);
    if (team_) fatal = measure(order, report);
  } catch (const std::bad_alloc&) {
    measure::Watchdog::abort_job("out of memory; --max-memory skips points that need too much");
  } catch (const std::exception& error) {
    measure::Watchdog::abort_job(error.what());
  }
  if (!team_ || team_->control.rank() != 0) report = {};
  if (series.ranks < launch_.world.size()) launch_.world.rest_until_all_arrive();
  if (series.team.kind == Kind::links) collect(report);
  fatal = launch_.world.first(fatal);
  watchdog_.leave_point();
  if (fatal) return description + ": " + *fatal;
  return std::nullopt;
}

void Crew::form_team(const scenario::Series& series, const Order::Meeting& meeting) {
  if (formed_for_ == series.team && series.team.kind != Kind::links) return;
  formed_for_ = series.team;
  team_.reset();

  const measure::Topology& topology = launch_.topology;
  const std::optional<int> place = position(series.team, topology.machine, topology.seat);
  std::optional<int> colour = place ? std::optional(0) : std::nullopt;
  if (place && series.team.kind == Kind::links) {
    const int ends = link_ends(series.team, topology.machine);
    const auto partner = measure::link_partner(*place, meeting.round, ends);
    colour = partner ? std::optional(std::min(*place, *partner)) : std::nullopt;
    if (meeting.only_end && colour != meeting.only_end) colour.reset();
  }
  if (auto members = launch_.world.split(colour, place.value_or(0))) {
    team_.emplace(std::move(*members), topology.oversubscribed);
  }
}

std::optional<std::string> Crew::measure(const Order& order, Report& report) {
  const scenario::Series& series = launch_.plan.series[order.series];
  const mpi::Harness& control = team_->control;
  const auto memory = memory_for(series);
  const auto workload = series.experiment->make(
      {series.parameters, order.size, control.rank(), control.size(), team_->measured, *memory});
  const measure::Profile& profile = workload->profile;
  const std::int64_t needed = memory->bytes_needed(profile.typical_bytes());

  measure::Measurement measurement;
  if (const auto reason = lack_of_memory(series, needed)) {
    measurement.outcomes.assign(series.methods.size(), {results::Status::skipped, *reason});
  } else if (const bool allocated = memory->allocate(profile.typical_bytes());
             control.any(!allocated)) {
    if (allocated) return std::nullopt;
    return fmt::format("rank {} cannot allocate {}; --max-memory skips points that need too much",
                       launch_.world.rank(), format_bytes(needed));
  } else {
    const Random random(launch_.seed + stable_hash(point_id(report.rows.front())));
    measurement = measure_methods(*team_, *workload, series, order, random);
  }

  name_the_ends(report.rows, measurement, series.team.kind);
  const bool crowded = profile.threads > 1 &&
                       control.any(profile.threads > std::ssize(measure::allowed_cpus()) ||
                                   profile.threads * team_->node.size() > measure::online_cpus());
  if (control.rank() != 0) return std::nullopt;
  for (results::Row& row : report.rows) {
    row.nodes = team_->nodes;
    if (crowded) add_warning(row, warnings::oversubscribed);
    if (memory->stays_partly_warm(profile.typical_bytes())) add_warning(row, warnings::partly_warm);
  }
  fill_rows(report.rows, measurement, series, profile);
  if (!launch_.options.samples.empty()) report.samples = sample_lines(report.rows, measurement);
  return std::nullopt;
}

std::optional<std::string> Crew::lack_of_memory(const scenario::Series& series,
                                                std::int64_t needed) const {
  auto on_node = static_cast<std::int64_t>(team_->node.sum(static_cast<double>(needed)));
  if (series.team.kind == Kind::links && team_->nodes == 1) {
    on_node *= link_ends(series.team, launch_.topology.machine) / 2;  // the pairs beside this one
  }
  std::optional<std::string> reason;
  if (on_node > memory_limit_) {
    reason = fmt::format("needs {} of memory on {}, and --max-memory is {}", format_bytes(on_node),
                         measure::host_name(), format_bytes(memory_limit_));
  }
  return team_->control.first(reason);
}

/// Of several pairs, the slowest is named.
void Crew::name_the_ends(Rows& rows, const measure::Measurement& measurement, Kind kind) const {
  const mpi::Harness& control = team_->control;
  if (kind == Kind::group || (kind == Kind::fan_in && control.size() > 2)) return;
  std::string name = measure::host_name();
  if ((kind == Kind::links || kind == Kind::bisection) && team_->nodes == 1) {
    name += fmt::format("#{}", launch_.topology.seat.rank_in_node);
  }
  const int pairs = control.size() / 2;
  for (size_t i = 0; i < rows.size(); ++i) {
    const int leader = measurement.outcomes[i].slowest_rank % pairs;
    rows[i].host_a = control.broadcast(name, leader);
    rows[i].host_b = control.broadcast(name, leader + pairs);
    if (kind != Kind::links) continue;
    results::Pairs params = results::parse_pairs(rows[i].params);
    params["pair"] = rows[i].host_a + ':' + rows[i].host_b;
    rows[i].params = results::format_pairs(params);
  }
}

/// Brings the rows of pairs that measured side by side to rank 0, in the order of their ranks.
void Crew::collect(Report& report) const {
  std::string lines;
  for (const results::Row& row : report.rows) lines += results::csv_row(row);
  lines = join(launch_.world.gather(lines), "");
  report = {.samples = join(launch_.world.gather(report.samples), "")};
  results::parse_rows(
      results::csv_header() + lines, "links",
      [&](const results::Row& row) { report.rows.push_back(row); }, [](const std::string&) {});
}

}  // namespace mpibench::run
