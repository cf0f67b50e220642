#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <memory>
#include <random>

#include "analysis/compare/schedule.hpp"
#include "cli/reporting.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::cli {
namespace {

namespace fs = std::filesystem;
using analysis::compare::Turn;

constexpr std::int64_t most_launches = 9999;

struct Side {
  std::string name;
  std::string command;
};

struct Options : GateOptions {
  Side baseline{"baseline"}, candidate{"candidate"};
  std::int64_t launches = 10;
  std::int64_t seed = std::random_device()();
  std::string results;
  bool quiet = false;
};

void check_command(const Side& side) {
  if (trim(side.command).empty()) throw InputError("--" + side.name + ": the command is empty");
  // Launchers have an --output of their own, which stands before the program.
  const size_t own = side.command.rfind(" --output");
  if (own != std::string::npos && side.command.find(" --scenario") < own) {
    throw InputError("--" + side.name + ": leave --output out of the command; ab adds its own");
  }
}

fs::path default_folder() {
  std::array<char, 32> stamp{};
  const std::time_t now = std::time(nullptr);
  std::strftime(stamp.data(), stamp.size(), "results/ab-%Y%m%dT%H%M%SZ", std::gmtime(&now));
  fs::path folder = stamp.data();
  std::error_code ignored;
  for (int n = 2; fs::exists(folder, ignored); ++n) folder = fmt::format("{}-{}", stamp.data(), n);
  return folder;
}

/// Older launches in a side's folder would be compared too, so it has to be empty.
void make_empty_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw RunError(folder.string() + ": cannot be made: " + error.message());
  if (!fs::is_empty(folder)) {
    throw InputError(folder.string() + ": is not empty; give --results a new folder");
  }
}

/// A launcher may not pass on mpibench's exit code, but the rows tell.
bool holds_wrong_data(const fs::path& csv) {
  try {
    const results::Dataset dataset({csv.string()}, results::Dataset::Keep::times,
                                   [](const std::string&) {});
    return std::ranges::count(dataset.tracks(), results::Status::invalid, &results::Track::status) >
           0;
  } catch (const InputError&) {
    return false;
  }
}

std::string end_of(const fs::path& log) {
  constexpr size_t most_lines = 40;
  std::vector<std::string> lines = split(trim(read_file(log, std::int64_t{1} << 30)), '\n');
  if (lines.empty()) return "It printed nothing.";
  lines.erase(lines.begin(), lines.end() - std::min(lines.size(), most_lines));
  for (std::string& line : lines) line = "  | " + printable(line);
  return "Its output, in " + log.string() + ", ends:\n" + join(lines, "\n");
}

ExitCode launch(const Side& side, const fs::path& folder, size_t number) {
  const fs::path csv = folder / side.name / fmt::format("{:04}.csv", number);
  const fs::path log = fs::path(csv).replace_extension(".log");
  const std::string command =
      fmt::format("{} --output {}", trim(side.command), shell_word(fs::absolute(csv).string()));
  const ProcessEnd end = run_in_shell(command, log);
  const bool wrong_data = holds_wrong_data(csv);
  if (end.ok() && fs::exists(csv) && !wrong_data) return ExitCode::ok;

  const std::string cause = wrong_data ? "delivered wrong data"
                            : end.ok() ? "wrote no results"
                                       : end.text();
  fmt::print(
      stderr,
      "mpibench: error: launch {} ({}) {}:\n  {}\n{}\nThe launches that finished are in {}\n",
      number, side.name, cause, command, end_of(log), folder.string());
  return wrong_data ? ExitCode::wrong_data : ExitCode::run_failed;
}

ExitCode run_ab(const Options& options) {
  check_command(options.baseline);
  check_command(options.candidate);
  if (options.launches > most_launches) {
    throw InputError(fmt::format("--launches: must be at most {}", most_launches));
  }
  const fs::path folder = options.results.empty() ? default_folder() : fs::path(options.results);
  make_empty_folder(folder / options.baseline.name);
  make_empty_folder(folder / options.candidate.name);

  const std::vector<Turn> order = analysis::compare::balanced_order(options.launches, options.seed);
  const auto start = std::chrono::steady_clock::now();
  for (size_t done = 0; done < order.size(); ++done) {
    const Side& side = order[done] == Turn::baseline ? options.baseline : options.candidate;
    if (!options.quiet) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      const double left = spent.count() * (order.size() - done) / std::max<size_t>(done, 1);
      fmt::print(stderr, "launch {} of {}: {}{}\n", done + 1, order.size(), side.name,
                 done == 0 ? "" : ", about " + format_duration(left) + " left");
    }
    if (const ExitCode code = launch(side, folder, done + 1); code != ExitCode::ok) return code;
  }
  if (!options.quiet) fmt::print(stderr, "The launches are in {}\n\n", folder.string());
  return compare_results(folder / options.baseline.name, folder / options.candidate.name, options);
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("--baseline", "COMMAND", options->baseline.command,
               "The shell command of one launch, without --output", Flags::required);
  flags.option("--candidate", "COMMAND", options->candidate.command, "The same, after the change",
               Flags::required);
  flags.option("--launches", "N", options->launches, 1, "Launches a side (default: 10)");
  flags.option("--results", "FOLDER", options->results,
               "Where to keep the launches (default: results/ab-<UTC time>)");
  flags.option("--seed", "N", options->seed, 0, "Fixes the order of the launches");
  flags.flag("--quiet", options->quiet, "Show no progress");
  options->declare(flags);
  return [options] { return run_ab(*options); };
}

const Command command(
    "ab", "Run two launch commands in turns, and compare them",
    "  mpibench ab --baseline 'mpirun -np 2 mpibench --scenario ci' \\\n"
    "              --candidate 'mpirun -np 2 --mca pml ucx mpibench --scenario ci'",
    declare);

}  // namespace
}  // namespace mpibench::cli
