#include "run/launch.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <random>

#include "device/device.hpp"
#include "results/warnings.hpp"
#include "run/build_info.hpp"
#include "run/resume.hpp"
#include "run/rows.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "system/host.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::run {
namespace {

void check_expectations(const Options& options, const system::Machine& machine) {
  if (options.expect_ranks > 0 && options.expect_ranks != machine.ranks) {
    throw InputError(fmt::format(
        "--expect-ranks {}: the launch has {}{}", options.expect_ranks,
        plural(machine.ranks, "rank"),
        machine.ranks == 1 ? "; a launcher from another MPI starts separate one-rank jobs" : ""));
  }
  if (options.expect_nodes > 0 && options.expect_nodes != machine.nodes) {
    throw InputError(
        fmt::format("--expect-nodes {}: the ranks are on {}; check the launcher's "
                    "host list and mapping",
                    options.expect_nodes, plural(machine.nodes, "node")));
  }
}

void check_something_can_run(const scenario::Plan& plan, const system::Machine& machine) {
  for (const scenario::PlannedSeries& series : plan.series) {
    for (const scenario::PlannedPoint& point : series.points) {
      if (!point.skipped) return;
    }
  }
  const scenario::PlannedSeries& first = plan.series.front();
  throw InputError(fmt::format("nothing can run: benchmark '{}' {}{}", printable(first.benchmark),
                               *first.points.front().skipped,
                               machine.ranks == 1 ? "; start it with `mpirun -np 2`" : ""));
}

/// A forgotten launcher, or that of another MPI, would give times in which nothing is sent.
void check_one_rank_is_meant(const Options& options, const scenario::Plan& plan) {
  const std::optional<int> launched = mpi::size_from_launcher();
  const auto is_for_one = [](const scenario::PlannedSeries& series) {
    return series.team.kind == TeamRequest::Kind::group && series.team.count == 1;
  };
  if (launched == 1 || options.expect_ranks == 1 || std::ranges::all_of(plan.series, is_for_one))
    return;
  throw InputError(
      launched
          ? fmt::format("the launcher started {} processes, but each is an MPI job of one rank; "
                        "use the launcher that belongs to {}",
                        *launched, mpi::library_name())
          : "this launch has one rank, so nothing would be sent; start it with `mpirun -np 2`, "
            "or pass --expect-ranks 1 if one rank is meant");
}

scenario::Plan shared_plan(const Options& options, const scenario::Conditions& conditions,
                           const mpi::Harness& world) {
  scenario::Request request = options.request;
  scenario::Files files;
  scenario::Plan plan;
  std::optional<std::string> error;
  if (world.rank() == 0) {
    try {
      check_expectations(options, conditions.machine);
      plan = plan_from_disk(request, conditions, files);
      if (conditions.machine.ranks == 1) check_one_rank_is_meant(options, plan);
      check_something_can_run(plan, conditions.machine);
    } catch (const InputError& refusal) {
      error = refusal.what();
    }
  }
  if ((error = world.first(error))) throw InputError(*error);

  for (std::string& path : request.scenarios) path = world.broadcast(path);
  std::vector<std::pair<std::string, std::string>> texts(files.texts.begin(), files.texts.end());
  texts.resize(world.broadcast(texts.size()));
  for (const auto& [path, text] : texts) {
    const std::string shared_path = world.broadcast(path);
    files.texts[shared_path] = world.broadcast(text);
  }
  return world.rank() == 0 ? plan : scenario::make_plan(request, conditions, files);
}

results::Row launch_columns(const Options& options, const mpi::Harness& world) {
  results::Row row = new_launch(options);
  if (options.system.empty() && options.resume && world.rank() == 0)
    row.system = system_in(options.output).value_or(row.system);
  for (std::string* column : {&row.run_id, &row.timestamp, &row.system})
    *column = world.broadcast(*column);
  row.thread_level = mpi::thread_level();
  row.world_ranks = world.size();
  return row;
}

}  // namespace

results::Row new_launch(const Options& options) {
  using namespace std::chrono;
  const auto start = time_point_cast<milliseconds>(system_clock::now());
  const std::tm utc = fmt::gmtime(system_clock::to_time_t(start));
  results::Row row;
  row.run_id = fmt::format("{:%Y%m%dT%H%M%S}Z-{:08x}", utc, std::random_device()());
  row.timestamp =
      fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", utc, start.time_since_epoch().count() % 1000);
  row.version = build_info.version;
  row.tags = results::format_pairs(options.tags);
  row.system = options.system.empty() ? system::system_name() : options.system;
  row.mpi_library = mpi::library_name();
  row.launch = options.launch;
  return row;
}

LaunchContext::LaunchContext(const Options& flags, const mpi::Harness& all_ranks,
                             const std::string& asked_level)
    : options(flags),
      world(all_ranks),
      topology(world),
      conditions{topology.machine, !world.any(mpi::thread_level() != "multiple"),
                 options.max_memory},
      plan(shared_plan(options, conditions, world)),
      seed(world.broadcast(options.seed.value_or(std::random_device()() >> 2))),
      columns(launch_columns(options, world)) {
  std::optional<std::string> refusal;
  try {
    check_thread_level(plan, options, asked_level);
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if ((refusal = world.first(refusal))) throw InputError(*refusal);

  mpi::assume_cuda_aware(options.cuda_aware);
  // A launch on host memory never loads the driver, which may start threads of its own.
  if (std::ranges::any_of(plan.series, &scenario::PlannedSeries::needs_device))
    device::open(topology.location.rank_in_node);

  columns.seed = std::to_string(seed);
  int threads = 1;
  for (const scenario::PlannedSeries& series : plan.series)
    threads = std::max(threads, series.points.front().threads);
  if (topology.oversubscribed) {
    add_warning(columns, results::warnings::oversubscribed);
  } else if (topology.cores_overlap || topology.widest_binding > threads) {
    add_warning(columns, results::warnings::unbound);
  }
  if (!build_info.optimised) add_warning(columns, results::warnings::debug_build);
}

std::string thread_level_for(const Options& options, const system::Machine& machine) {
  if (!options.thread_level.empty()) return options.thread_level;
  scenario::Request request = options.request;
  scenario::Files files{.leaves_pipes = true};
  try {
    return plan_from_disk(request, {machine}, files).thread_level();
  } catch (const InputError&) {
    return "single";  // reported later, by rank 0 or by check_thread_level
  }
}

void check_thread_level(const scenario::Plan& plan, const Options& options,
                        const std::string& asked_level) {
  if (!options.thread_level.empty()) return;
  const std::string needed = plan.thread_level();
  for (const Value& level : plan.thread_levels) {
    if (level.text() == needed) continue;
    level.fail(fmt::format(
        "is {0} here, but {1} at {2}; choose with --thread-level {0} or --thread-level {1}",
        level.text(), needed, plan.thread_levels.front().place().text()));
  }
  if (needed != asked_level) {
    throw InputError(
        fmt::format("the scenario needs the thread level {0}, but not every rank could read it "
                    "before MPI started; pass --thread-level {0}",
                    needed));
  }
}

scenario::Plan plan_from_disk(scenario::Request& request, const scenario::Conditions& conditions,
                              scenario::Files& files) {
  for (std::string& path : request.scenarios) path = scenario::locate_scenario(path);
  return scenario::make_plan(request, conditions, files);
}

}  // namespace mpibench::run
