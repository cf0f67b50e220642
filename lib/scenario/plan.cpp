#include "scenario/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "scenario/filter.hpp"
#include "scenario/measure_keys.hpp"
#include "scenario/overrides.hpp"
#include "support/checked.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/mpi/harness.hpp"
#include "system/mpi/session.hpp"
#include "system/processors.hpp"

namespace mpibench::scenario {
namespace {

std::vector<Document> read_documents(const Request& request, Files& files) {
  std::vector<Document> documents;
  documents.reserve(request.scenarios.size());
  for (const std::string& path : request.scenarios) documents.push_back(read_document(path, files));
  if (!request.experiment.empty()) documents.push_back(document_for_experiment(request.experiment));
  apply_overrides(request.overrides, documents, files);

  int64_t points = 0;
  for (Document& document : documents) {
    for (Benchmark& benchmark : document.benchmarks) {
      load_files(benchmark.table, benchmark.experiment->parameters, files);
      points += Resolver(benchmark).points();
      if (points > max_points) {
        benchmark.table.fail(fmt::format("the sweeps pass the limit of {} points", max_points));
      }
    }
  }
  return documents;
}

void notice_decimal_units(const Value& value, std::vector<std::string>& notices) {
  if (value.is_list() || value.is_table()) {
    for (const Value& part : value.is_list() ? value.items() : value.members()) {
      notice_decimal_units(part, notices);
    }
  } else if (notices.empty() && value.is_text() && value.key() != "name" &&
             has_decimal_unit(value.text())) {
    notices.push_back(fmt::format("{}: '{}' is {} bytes; KiB, MiB and GiB are powers of 1024",
                                  value.place().text(), value.text(), value.size()));
  }
}

/// What a scenario's hash is made of. Fallbacks are left out, so that a new key changes no hash.
std::string fingerprint(const Benchmark& benchmark, const Resolved& resolved,
                        const std::vector<ChosenMethod>& methods) {
  std::string text = fmt::format("{}\n{}\n{}\n", benchmark.name, benchmark.experiment->name,
                                 results::format_pairs(resolved.changed));
  for (const ChosenMethod& method : methods) text += method.name + ' ';
  for (const auto& size : resolved.sizes) text += fmt::format(" {}", size.value_or(-1));
  return text + '\n';
}

PlannedSeries make_series(const Benchmark& benchmark, const Resolved& resolved,
                          const Conditions& conditions) {
  const Value& parameters = resolved.parameters;
  PlannedSeries series{.benchmark = benchmark.name,
                       .experiment = benchmark.experiment,
                       .parameters = parameters,
                       .params = resolved.params,
                       .settings = settings_from(parameters),
                       .team = benchmark.experiment->team(parameters),
                       .methods = chosen_methods(benchmark, resolved)};
  series.settings.collective = benchmark.experiment->collective;
  series.settings.methods_named = names_methods(benchmark);
  if (const Value* memory = parameters.find("memory")) series.spaces = spaces_in(memory->compact());
  series.ranks = system::team_size(series.team, conditions.machine);
  if (parameters.at("refine").boolean() && resolved.sizes.size() > 1 &&
      !system::has_many_teams(series.team)) {
    series.refine_budget = static_cast<int>(parameters.at("refine_budget").integer());
  }
  for (const auto& size : resolved.sizes) {
    PlannedPoint point = plan_point(series, size, conditions);
    const bool rounds_to_the_last =
        !series.points.empty() && series.points.back().bytes == point.bytes;
    if (!rounds_to_the_last) series.points.push_back(std::move(point));
  }
  return series;
}

/// With `groups`, a workload's communicator. The workload keeps it, as it keeps buffers.
struct GroupComm {
  GroupComm() = default;
  explicit GroupComm(const Workload& /*keeper*/) {}

  mpi::HarnessComm comm;
};

/// Finds the points that would share a key in the results.
class Keys {
 public:
  /// False if the benchmark's own sweep gave the series before, as `ranks = [4, "all"]` may.
  bool claim(const PlannedSeries& series, const Benchmark& benchmark) {
    for (const PlannedPoint& point : series.points) {
      const auto [entry, is_new] = owners_.try_emplace(
          {series.benchmark, series.experiment, series.params, series.ranks, point.bytes},
          &benchmark);
      if (is_new) continue;
      if (entry->second == &benchmark) return false;
      benchmark.table.fail(fmt::format("repeats a point of '{}' at {}; give one of them a `name`",
                                       printable(series.benchmark),
                                       entry->second->table.place().text()));
    }
    return true;
  }

 private:
  using Key = std::tuple<std::string, const Experiment*, results::Params, int, int64_t>;
  std::map<Key, const Benchmark*> owners_;
};

void add_scenario(const Document& document, const Conditions& conditions, Keys& keys, Plan& plan) {
  const size_t first = plan.series.size();
  if (document.thread_level) plan.thread_levels.push_back(*document.thread_level);
  std::string content;
  for (const Benchmark& benchmark : document.benchmarks) {
    const Resolver resolver(benchmark);
    for (int64_t i = 0; i < resolver.combinations(); ++i) {
      const Resolved resolved = resolver.at(i);
      PlannedSeries series = make_series(benchmark, resolved, conditions);
      content += fingerprint(benchmark, resolved, series.methods);
      if (keys.claim(series, benchmark)) plan.series.push_back(std::move(series));
    }
    notice_decimal_units(benchmark.table, plan.notices);
  }
  // The letter keeps a spreadsheet from reading it as a number.
  const std::string hash = fmt::format("h{:012x}", stable_hash(content) >> 16);
  for (size_t i = first; i < plan.series.size(); ++i) {
    plan.series[i].scenario = document.name;
    plan.series[i].scenario_hash = hash;
  }
}

}  // namespace

std::unique_ptr<Workload> PlannedSeries::make_workload(std::optional<int64_t> size, int rank,
                                                       int team_size, MPI_Comm comm,
                                                       Memory& memory) const {
  std::vector<std::string_view> names;
  names.reserve(methods.size());
  for (const ChosenMethod& method : methods) names.emplace_back(method.entry->name);
  const int group = rank % team.groups, members = (team_size - group - 1) / team.groups + 1;
  GroupComm own;
  if (team.groups > 1 && comm != MPI_COMM_NULL) PMPI_Comm_split(comm, group, rank, own.comm.out());
  auto workload = experiment->make({parameters, size, rank / team.groups, members,
                                    own.comm.is_null() ? comm : own.comm, memory, names});
  buffers<GroupComm>(*workload) = std::move(own);
  for (const ChosenMethod& method : methods) method.entry->declare_buffers(*workload);
  return workload;
}

int64_t Plan::point_count() const {
  int64_t count = 0;
  for (const PlannedSeries& each : series) count += std::ssize(each.points);
  return count;
}

bool Plan::needs_device() const {
  return std::ranges::any_of(series, &PlannedSeries::needs_device);
}

std::string Plan::thread_level() const {
  if (!thread_levels.empty()) return thread_levels.front().text();
  int level = MPI_THREAD_SINGLE;
  for (const PlannedSeries& each : series) {
    if (each.points.front().threads > 1) level = MPI_THREAD_MULTIPLE;
    for (const ChosenMethod& method : each.methods) {
      // A high thread level adds locks that slow every method, so only a method that the user named
      // may raise it beyond `funneled`.
      const int needed = method.entry->needs.thread_level;
      if (needed <= MPI_THREAD_FUNNELED || each.settings.methods_named)
        level = std::max(level, needed);
    }
  }
  return mpi::thread_level_name(level);
}

Plan make_plan(const Request& request, const Conditions& conditions, Files& files) {
  const std::vector<Document> documents = read_documents(request, files);
  Plan plan;
  Keys keys;
  for (const Document& document : documents) add_scenario(document, conditions, keys, plan);
  if (request.filter.empty()) return plan;
  apply_filter(request.filter, plan);
  // Fewer methods may need less memory.
  for (PlannedSeries& series : plan.series) {
    for (PlannedPoint& point : series.points) point = plan_point(series, point.size, conditions);
  }
  return plan;
}

std::unique_ptr<measure::Mapping> memory_for(const PlannedSeries& series, int rank) {
  const bool cold = series.settings.buffers == measure::Buffers::cold;
  return std::make_unique<measure::Mapping>(cold ? system::processors().last_level_cache_bytes : 0,
                                            series.spaces[rank < series.ranks / 2 ? 0 : 1]);
}

PlannedPoint plan_point(const PlannedSeries& series, std::optional<int64_t> size,
                        const Conditions& conditions) {
  PlannedPoint point{size, size.value_or(0), 0, system::obstacle(series.team, conditions.machine)};
  // A workload is built even for a team that the launch can't give, to check its parameters.
  const int ranks =
      std::max(point.skipped ? std::min(series.ranks, 1024) : series.ranks, series.team.min_ranks);
  const auto size_up = [&](int rank) {
    const auto memory = memory_for(series, rank);
    const auto workload = series.make_workload(size, rank, ranks, MPI_COMM_NULL, *memory);
    point.bytes = workload->profile.bytes;
    point.memory = std::max(point.memory, memory->bytes_needed(workload->profile.typical_bytes()));
    return workload->profile;
  };
  try {
    const Profile profile = size_up(0);
    point.threads = profile.threads;
    if (profile.root != 0) size_up(profile.root * series.team.groups);
    if (series.settings.buffers == measure::Buffers::cold &&
        std::ranges::any_of(series.spaces, device::is_on_device))
      throw Skip("cold buffers are for the host's caches; use buffers = \"reused\" on a device");
    if (profile.threads > 1 && !conditions.threads_may_call_mpi) {
      throw Skip("needs --thread-level multiple");
    }
    if (point.memory > conditions.max_memory.value_or(point.memory)) {
      throw Skip(fmt::format("needs {} of memory on one rank, and --max-memory is {}",
                             format_bytes(point.memory), format_bytes(*conditions.max_memory)));
    }
  } catch (const Skip& skip) {
    if (!point.skipped) point.skipped = skip.what();
  } catch (const Overflow& overflow) {
    series.parameters.fail(overflow.what());
  }
  return point;
}

}  // namespace mpibench::scenario
