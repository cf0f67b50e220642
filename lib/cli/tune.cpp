#include "tune/tune.hpp"

#include "cli/launch_flags.hpp"
#include "cli/programs.hpp"
#include "cli/reporting.hpp"
#include "report/tuning.hpp"
#include "scenario/files.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/session.hpp"
#include "tune/settings_file.hpp"

namespace mpibench::cli::tune_command {
namespace {

using analysis::Tuning;

struct Options : tune::Options {
  std::vector<std::string> tries;
  std::string results;
  Output report;
};

void check_workload(Options& options) {
  scenario::Request& request = options.request;
  const bool names_benchmarks = !request.scenarios.empty() || !request.experiment.empty();
  const tune::ProgramOptions& program = options.program;
  if (!program.command.empty()) {
    if (names_benchmarks || !request.overrides.empty() || !request.filter.empty())
      throw InputError("give either a program after --, or a scenario and its flags");
    check_program(program.command, "time");
  } else if (!program.prepare.empty() || !program.check.empty() || program.same_folder) {
    throw InputError("--prepare, --check and --same-folder go with a program after --");
  }
  if (!names_benchmarks) request.scenarios = {"tune"};
}

ExitCode show(const Tuning& tuning, const Output& output) {
  output.write([&] { return report::page_of(tuning); },
               {{"json", [&] { return report::as_json(tuning); }}});
  if (tuning.outcome == Tuning::Outcome::interrupted) return ExitCode::run_failed;
  return tuning.outcome == Tuning::Outcome::out_of_time ? ExitCode::undecided : ExitCode::ok;
}

ExitCode run_tune(Options& options) {
  const bool holds_one =
      !options.results.empty() && std::filesystem::exists(options.results + "/tune.json");
  if (trim(options.launcher).empty()) {
    if (holds_one) return show(report::read_tuning(options.results), options.report);
    throw InputError(
        "give --launcher, as in --launcher 'mpirun -np 8', or --results with the folder of an "
        "earlier search");
  }
  if (mpi::size_from_launcher())
    throw InputError("tune starts its own launches; run it without a launcher in front");
  mpi::prepare_to_start();
  check_workload(options);
  for (const std::string& text : options.tries) options.own_settings.emplace_back(text);
  // So that none of them is taken for the output.
  for (const std::string& name : options.request.scenarios)
    note_input(scenario::locate_scenario(name));
  tune::check_settings_file(options.output, options.force);
  const auto folder = race::prepare_folder(options.results, "tune", {{"settings"}});
  const Tuning tuning = tune::tune(options, folder);
  if (tuning.file != options.output)
    warn(options.output + ": has appeared, and is left as it is; the settings are in " +
         tuning.file);
  if (!options.quiet) tell("The launches are in " + folder.string() + '\n');
  return show(tuning, options.report);
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  Options& o = *options;
  flags.option("--launcher", "COMMAND", o.launcher, "How to start ranks, such as 'mpirun -np 8'");
  declare_request(flags, o.request);
  flags.choice("--thread-level", o.thread_level, mpi::thread_level_names(),
               "What the benchmarks start MPI with");
  flags.option("-o,--output", "FILE", o.output,
               "The file of settings to source (default: tuned.env)");
  flags.option("--try", "NAME=A,B,C", o.tries, "One more setting to search; may be repeated");
  flags.parsed(
      "--budget", "TIME", [&o](Flags::Text text) { o.budget = read_timeout(text); },
      "How long all of it may take (default: 5min)");
  flags.option("--prepare", "COMMAND", o.program.prepare,
               "Run this before each launch of the program");
  flags.option("--check", "COMMAND", o.program.check,
               "Run this after each, with the program's output as its input; it has to exit 0");
  flags.flag("--same-folder", o.program.same_folder,
             "Two copies of the program may run at once, so they can race");
  flags.option("--results", "FOLDER", o.results,
               "Where to keep the launches (default: results/tune-<UTC time>)");
  flags.choice("--format", o.report.format, {"terminal", "markdown", "json", "page"},
               "How to report");
  flags.flag("--force", o.force, "Overwrite the file of settings");
  flags.flag("-q,--quiet", o.quiet, "Show no progress");
  flags.after_dashes(o.program.command);
  return [options] { return run_tune(*options); };
}

const Command command(
    "tune", Job::program, "Find the MPI settings that make a program or a scenario faster",
    "  mpibench tune --launcher 'mpirun -np 8' --output app.env -- ./app input.dat\n"
    "  mpibench tune --launcher 'mpirun -np 8' --scenario collectives --output site.env",
    declare);

}  // namespace
}  // namespace mpibench::cli::tune_command
