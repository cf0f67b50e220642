#include <fmt/format.h>
#include <unistd.h>

#include "cli/launch_flags.hpp"
#include "cli/programs.hpp"
#include "program/preload/start.hpp"
#include "program/preload/timing.hpp"
#include "program/timing/timekeeper.hpp"
#include "run/output_paths.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::cli::time_command {
namespace {

namespace fs = std::filesystem;

struct Options : timing::Options {
  std::vector<std::string> tag_texts, command;
};

void follow(const race::Request& request, Options& options) {
  if (!options.output.empty())
    throw InputError("leave --output out of the command; `ab` and `race` choose their own");
  if (request.sides > 0 && !request.turn) {
    throw InputError(
        "`race` has to see that this side runs a program: write `mpibench time -- PROGRAM` in the "
        "side's command, and not in a script");
  }
  options.request_of_race = request;
  options.output = request.output;
  options.force = true;  // a set may be made a second time
  if (!request.launch.empty()) options.launch = read_launch(request.launch);
}

void check_output(const Options& options) {
  run::check_paths(options);
  if (run::names_a_folder(options.output)) {
    const fs::path folder = options.output.empty() ? "results" : options.output;
    return run::check_writable(folder / fmt::format(".trial-{}", ::getpid()));
  }
  if (fs::is_other(options.output) || options.output.starts_with("/dev/std"))
    throw InputError("--output: has to be a file or a folder, since the row is written twice");
  FileLocks().hold(options.output);
  run::check_writable(options.output);
}

ExitCode time_program(Options& options) {
  const fs::path timer = library_for(options.command, "time");
  if (trim(options.name).empty() || !is_utf8(options.name))
    throw InputError("--name: has to be UTF-8 text that is not empty");
  options.program = options.command.front();
  options.tags = read_tags(options.tag_texts);
  if (const auto request = race::take_request()) follow(*request, options);
  const race::Request& request = options.request_of_race;
  if (request.asks_for_folder) {
    if (speaks()) replace_file(request.output, fs::current_path().string());
    return ExitCode::ok;
  }
  if (speaks()) check_output(options);
  ::unsetenv(preload::turn_variable);
  if (request.turn)
    ::setenv(preload::turn_variable, fmt::format("{}/{}", *request.turn, request.sides).c_str(), 1);
  preload::become(options.command, timer,
                  [&](int channel) { timing::keep_time(channel, options, speaks()); });
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("--name", "NAME", options->name,
               "The benchmark's name in the results (default: program)");
  declare_labels(flags, *options, options->tag_texts);
  flags.flag("-q,--quiet", options->quiet, "Don't print the time");
  flags.after_dashes(options->command);
  flags.are_for_ranks = true;
  return [options] { return time_program(*options); };
}

const Command command(
    "time", Job::program, "Run the program after --, and write its time as a row of results",
    "  mpirun -np 8 mpibench time --output run.csv -- ./app input.dat\n"
    "  mpibench ab --baseline  'mpirun -np 8 mpibench time -- ./old input.dat' \\\n"
    "              --candidate 'mpirun -np 8 mpibench time -- ./new input.dat'",
    declare);

}  // namespace
}  // namespace mpibench::cli::time_command
