#include <fmt/format.h>

#include "cli/reporting.hpp"
#include "race/schedule.hpp"
#include "race/side.hpp"
#include "support/terminal.hpp"

namespace mpibench::cli::ab_command {
namespace {

using race::Side;
using race::Turn;

struct Options : LaunchOptions {
  Side baseline{"baseline"}, candidate{"candidate"};
};

ExitCode run_ab(const Options& options) {
  check_command(options.baseline, "--baseline", "ab");
  check_command(options.candidate, "--candidate", "ab");
  options.output.destination.check();
  const auto folder =
      race::prepare_folder(options.results, "ab", {options.baseline, options.candidate});
  const std::vector<Turn> order =
      race::balanced_order(options.launches.value_or(LaunchOptions::usual_launches), options.seed);
  const race::Progress progress("launch", order.size(), options.quiet);
  for (size_t done = 0; done < order.size(); ++done) {
    const Side& side = order[done] == Turn::baseline ? options.baseline : options.candidate;
    progress.show(done, side.name);
    if (const ExitCode code = race::Attempt(side, folder, done + 1).run_alone();
        code != ExitCode::ok)
      return code;
  }
  if (!options.quiet) tell("The launches are in " + folder.string() + '\n');
  results::Dataset baseline = read_times({folder / options.baseline.name});
  auto comparison =
      analysis::compare::compare(std::move(baseline), read_times({folder / options.candidate.name}),
                                 options.criteria, analysis::compare::ThreadLevels::may_differ);
  doubt_idle_settings(comparison);
  return report_comparison(comparison, options);
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("--baseline", "COMMAND", options->baseline.command,
               "The shell command of one launch, without --output", Flags::required);
  flags.option("--candidate", "COMMAND", options->candidate.command, "The same, after the change",
               Flags::required);
  options->declare(flags, "ab");
  return [options] { return run_ab(*options); };
}

const Command command(
    "ab", Job::regressions, "Run two launch commands in turns, and compare them",
    "  mpibench ab --baseline 'mpirun -np 2 mpibench --scenario ci' \\\n"
    "              --candidate 'mpirun -np 2 --mca pml ucx mpibench --scenario ci'",
    declare);

}  // namespace
}  // namespace mpibench::cli::ab_command
