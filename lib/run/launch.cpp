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
#include "system/mpi/launcher.hpp"
#include "system/mpi/library.hpp"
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

/// Collective. Each node finds its library by itself.
void check_same_library(const mpi::Harness& world) {
  const std::string own = mpi::library_name(), first = world.broadcast(own);
  std::optional<std::string> error;
  if (own != first) {
    error = fmt::format(
        "rank 0 runs on {}, but rank {} on {} runs on {}, from {}; give all ranks the same library",
        first, world.rank(), system::host_name(), own, mpi::library_file());
  }
  if ((error = world.first(error))) throw InputError(*error);
}

scenario::Plan shared_plan(const Options& options, const scenario::Conditions& conditions,
                           const mpi::Harness& world) {
  check_same_library(world);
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

int launchers_turn() { return std::max(mpi::local_rank_from_launcher().value_or(0), 0); }

/// Collective. A device that is opened once MPI has started would be timed on a slower path.
void check_device(const Options& options, const EarlyChoices& early, const mpi::Harness& world) {
  if (world.any(!early.opens_device)) {
    throw InputError(
        "the scenario needs a GPU, but not every rank could read it before MPI started; pass "
        "--device by-rank");
  }
  const bool chose_by_rank = !options.device && device::local().visible > 1;
  const auto alike =
      world.node().split(chose_by_rank ? std::optional(launchers_turn()) : std::nullopt, 0);
  if (world.any(alike && alike->size() > 1)) {
    throw InputError(
        "the launcher does not tell each rank its place on its node, so several would take the "
        "same GPU; give each rank its own with --device N, or with CUDA_VISIBLE_DEVICES");
  }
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
                             const EarlyChoices& early)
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
    check_thread_level(plan, options, early.thread_level);
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if ((refusal = world.first(refusal))) throw InputError(*refusal);

  mpi::assume_cuda_aware(options.cuda_aware);
  if (plan.needs_device()) {
    check_device(options, early, world);
    if (!mpi::takes_device_pointers()) device::free_past_hooks();
  }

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

EarlyChoices choose_early(const Options& options, const system::Machine& machine) {
  EarlyChoices early{"single", options.opens_device};
  scenario::Request request = options.request;
  scenario::Files files{.leaves_pipes = true};
  try {
    const scenario::Plan plan = plan_from_disk(request, {machine}, files);
    // A launch on host memory never loads the driver, which may start threads of its own.
    early = {plan.thread_level(), options.opens_device || plan.needs_device()};
  } catch (const InputError&) {
    // Reported later: by rank 0, or when the choices are checked against its plan.
  }
  if (!options.thread_level.empty()) early.thread_level = options.thread_level;
  return early;
}

void open_device(const Options& options) {
  options.device ? device::open_exactly(*options.device) : device::open(launchers_turn());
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
