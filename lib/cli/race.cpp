#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/advice/advice.hpp"
#include "cli/reporting.hpp"
#include "race/course.hpp"
#include "report/advice.hpp"
#include "report/race.hpp"
#include "run/rows.hpp"
#include "scenario/catalogue.hpp"
#include "support/random.hpp"
#include "support/secrets.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace mpibench::cli::race_command {
namespace {

struct Options : LaunchOptions {
  std::vector<std::string> sides;
  /// A little longer than a launch's own time-out, which can say better where it hangs.
  double timeout = 330;
  bool same_folder = false, resume = false;
};

std::vector<race::Side> read_sides(const std::vector<std::string>& texts) {
  std::vector<race::Side> sides;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    const std::string name(trim(text.substr(0, equals)));
    // It names a folder.
    const bool plain = std::ranges::all_of(name, [](unsigned char c) {
      return std::isalnum(c) != 0 || c >= 0x80 ||
             std::string_view("_-+.").find(c) != std::string_view::npos;
    });
    if (equals == std::string::npos || name.empty() || !plain || name[0] == '.' ||
        name.starts_with("race.json")) {
      throw InputError(fmt::format(
          "--side: expected NAME=COMMAND, with a name of letters, digits and _-+., not '{}'",
          public_command(text)));
    }
    if (std::ranges::count(sides, name, &race::Side::name) > 0)
      throw InputError("--side: there are two called " + name);
    check_command(sides.emplace_back(race::Side{name, text.substr(equals + 1)}), "--side " + name,
                  "race");
  }
  race::check_alike(sides);
  return sides;
}

ExitCode report_race(const std::filesystem::path& folder, const Options& options) {
  const std::vector<analysis::SideResults> measured =
      race::read_race(folder, race::read_index(folder), warn, scenario::catalogue());
  const Output& output = options.output;
  if (measured.size() == 1) {
    const analysis::Advice advice = analysis::advise(measured[0].dataset);
    output.write([&] { return report::page_of(advice, options.all); },
                 {{"json", [&] { return report::as_json(advice); }}});
    return ExitCode::ok;
  }
  const analysis::Race race = analysis::judge_race(measured, options.criteria);
  output.write_and_show([&] { return report::page_of(race, options.all); },
                        {{"junit", [&] { return report::as_junit(race); }},
                         {"csv", [&] { return report::as_csv(race); }},
                         {"json", [&] { return report::as_json(race); }}});
  return race.exit_code();
}

std::vector<std::string> open_points(const std::filesystem::path& folder,
                                     const analysis::Criteria& criteria, const race::Index& index) {
  const auto ignore = [](const std::string&) {};
  const auto measured = race::read_race(folder, index, ignore, scenario::catalogue());
  std::vector<std::string> points;
  for (const auto& key : analysis::open_rows(analysis::judge_race(measured, criteria)))
    points.push_back(run::point_id(key));
  return points;
}

ExitCode run_race(const Options& options) {
  const std::vector<race::Side> sides = read_sides(options.sides);
  if (sides.empty() && options.results.empty()) {
    throw InputError("give --side NAME=COMMAND, or --results with the folder of an earlier race");
  }
  if (sides.empty() && options.resume)
    throw InputError(
        "--resume: give the sides again, since the folder does not keep whole commands");
  if (sides.empty()) return report_race(options.results, options);
  if (sides.size() == 1 && (options.output.format == "csv" || options.output.format == "junit")) {
    throw InputError("--format: a race of one side prints advice, which cannot be written as " +
                     options.output.format);
  }
  if (options.resume && options.results.empty())
    throw InputError("--resume: name the race's folder with --results");
  const bool has_begun = !options.results.empty() && race::holds_race(options.results);
  if (has_begun && !options.resume) {
    throw InputError(
        options.results +
        ": holds a race already; give --results a new folder, or add --resume to go on with it");
  }
  options.output.destination.check();
  const auto folder = has_begun ? std::filesystem::path(options.results)
                                : race::prepare_folder(options.results, "race", sides);
  FileLocks locks;
  race::lock_folder(folder, locks);
  race::Index index{
      .sides = sides,
      .seed = mix(options.seed),
      .planned = static_cast<size_t>(options.launches.value_or(LaunchOptions::usual_launches)),
      .follows_up = !options.launches && sides.size() > 1 && !sides[0].runs_program()};
  if (has_begun) index = race::index_to_resume(folder, index);
  if (sides.size() > 1 && sides[0].runs_program() && !options.same_folder)
    race::check_folders_differ(sides, folder, options.timeout);
  race::Course course{folder, index, options.timeout, options.quiet,
                      std::bind_front(open_points, folder, options.criteria)};
  if (const ExitCode code = course.run(); code != ExitCode::ok) return code;
  if (!options.quiet) tell("The launches are in " + folder.string() + '\n');
  return report_race(folder, options);
}

Command::Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  options->criteria.threshold = analysis::default_race_threshold;
  flags.option("--side", "NAME=COMMAND", options->sides,
               "The shell command of one launch, without --output; may be repeated. The first is "
               "the baseline");
  flags.parsed(
      "--timeout", "TIME", [options](Flags::Text text) { options->timeout = read_timeout(text); },
      "How long one of several sides may be silent (default: 330s)");
  flags.flag("--same-folder", options->same_folder,
             "Let the sides' programs run in one folder, at the same time");
  flags.flag("--resume", options->resume, "Go on with the race in --results, if it was cut short");
  options->declare(flags, "race");
  return [options] { return run_race(*options); };
}

const Command command(
    "race", Job::regressions, "Let launch commands take turns, and say which is faster (a CI gate)",
    "  mpibench race --side old='mpirun -np 2 mpibench --scenario ci' \\\n"
    "                --side new='mpirun -np 2 --mca pml ucx mpibench --scenario ci'\n"
    "  mpibench race --side old='cd a && mpirun -np 8 mpibench time -- ./app' \\\n"
    "                --side new='cd b && mpirun -np 8 mpibench time -- ./app'\n"
    "  mpibench race --results results/race-20260131T120000Z --format markdown",
    declare);

}  // namespace

}  // namespace mpibench::cli::race_command
