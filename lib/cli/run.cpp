#include <fmt/format.h>

#include <memory>

#include "cli/launch_flags.hpp"
#include "race/protocol.hpp"
#include "run/coordinator.hpp"
#include "run/dry_run.hpp"
#include "stats/median.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::cli::run_command {
namespace {

struct Arguments : run::Options {
  std::vector<std::string> tag_texts;
  bool dry_run = false;
  std::int64_t ranks = 0;
  std::int64_t nodes = 0;
};

system::Machine imagined_machine(const Arguments& given) {
  const std::int64_t ranks = given.ranks > 0 ? given.ranks : mpi::size_from_launcher().value_or(2);
  if (ranks > max_ranks) throw InputError("--ranks: must be at most " + std::to_string(max_ranks));
  if (given.nodes > ranks) throw InputError("--nodes: there are more nodes than --ranks");
  return system::Machine::even(static_cast<int>(ranks), std::max(1, static_cast<int>(given.nodes)));
}

ExitCode start(Arguments& given) {
  if (given.request.scenarios.empty() && given.request.experiment.empty()) {
    throw InputError("nothing to do; try `mpirun -np 2 mpibench --scenario quick`, or --help");
  }
  if (given.force && given.resume) throw InputError("--force and --resume exclude each other");
  if (given.sides > 0) {
    given.quiet = true;
    if (given.max_memory) *given.max_memory /= given.sides;
  }
  given.tags = read_tags(given.tag_texts);
  if (given.dry_run) {
    if (speaks()) emit(run::dry_run(given, imagined_machine(given)));
    return ExitCode::ok;
  }
  if (given.ranks > 0 || given.nodes > 0) {
    throw InputError("--ranks and --nodes go with --dry-run; a run takes them from its launcher");
  }
  return run::run_launch(given);
}

Command::Action declare(Flags& flags) {
  const auto given = std::make_shared<Arguments>();
  Arguments& a = *given;
  const auto read_seed = [&a](Flags::Text text) { a.seed = Value(text).integer(); };
  const auto read_memory = [&a](Flags::Text text) { a.max_memory = parse_size(text); };
  const auto set_timeout = [&a](Flags::Text text) { a.timeout = read_timeout(text); };
  const auto read_device = [&a](Flags::Text text) {
    a.opens_device = true;
    if (lower(text) == "by-rank") return;
    if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos)
      throw InputError("must be by-rank or a device's number, not '" + printable(text) + "'");
    a.device = static_cast<int>(Value(text).integer(0, 1'000'000));
  };
  declare_request(flags, a.request);
  declare_labels(flags, a, a.tag_texts);
  flags.option("--samples", "FILE", a.samples, "Also write every sample, as CSV");
  flags.parsed("--seed", "N", read_seed, "Seeds the order of the rounds (default: random)");
  flags.choice("--thread-level", a.thread_level, mpi::thread_level_names(),
               "What MPI is started with (default: single, unless the scenario needs more)");
  flags.choice("--cuda-aware", a.cuda_aware, {"auto", "yes", "no"},
               "Whether MPI takes device pointers");
  flags.parsed("--device", "by-rank|N", read_device,
               "The GPU to open before MPI starts (default: by-rank, if the scenario needs one)");
  flags.parsed("--timeout", "TIME", set_timeout,
               "End the job if a point runs this much longer than planned (default: 300s)");
  flags.parsed("--max-memory", "SIZE", read_memory,
               "Skip points that need more memory on a node (default: 80% of what is free)");
  flags.option("--expect-ranks", "N", a.expect_ranks, 1, "Refuse a launch with another rank count");
  flags.option("--expect-nodes", "N", a.expect_nodes, 1, "Refuse a launch with another node count");
  flags.option(std::string(race::sides_flag), "N", a.sides, 1,
               "Added by `race`: this is one of N sides");
  flags.option("--turns", "N", a.fewest_turns, stats::min_interval_samples,
               "Added by `tune`: the fewest turns at a point of a race (default: 32)");
  flags.flag("--resume", a.resume, "Measure only what --output still lacks");
  flags.flag("-q,--quiet", a.quiet, "No progress, tables or advice");
  flags.flag("--dry-run", a.dry_run, "Check the scenarios, and show points, memory and time");
  flags.option("--ranks", "N", a.ranks, 1, "The ranks that --dry-run assumes (default: 2)");
  flags.option("--nodes", "N", a.nodes, 1, "The nodes that --dry-run assumes (default: 1)");
  flags.are_for_ranks = true;
  return [given] { return start(*given); };
}

const Command command(
    "", Job::choose, "Finds the fastest way to write an MPI communication, and from which size on",
    "  mpirun -np 2 mpibench --scenario quick\n"
    "  mpibench advise results/\n"
    "  mpirun -np 8 mpibench --scenario a.toml --output a.csv --system cluster-a\n"
    "  mpirun -np 2 mpibench --experiment fields --set types=i32,f64 --set sizes=4KiB\n"
    "  mpibench --scenario a.toml --dry-run --ranks 4096\n"
    "  mpibench list fields",
    declare);

}  // namespace
}  // namespace mpibench::cli::run_command
