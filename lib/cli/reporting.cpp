#include "cli/reporting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mpibench/value.hpp"
#include "race/side.hpp"
#include "report/comparison.hpp"
#include "report/scores.hpp"
#include "report/words.hpp"
#include "scenario/catalogue.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"
#include "support/units.hpp"

namespace mpibench::cli {
namespace {

void require_all_points(const analysis::SystemScore& reference, const analysis::Spec& spec) {
  for (const analysis::PointScore& result : reference.points) {
    if (!result.gap) continue;
    const auto point = std::ranges::find(spec.points, result.point, &analysis::SpecPoint::name);
    Value(false, point->name, point->place)
        .fail(printable(fmt::format("the reference, {}, has no figure to score against ({}); "
                                    "correct the point, or set weight = 0",
                                    reference.name, report::describe(result.gap))));
  }
}

}  // namespace

void declare_results(Flags& flags, std::vector<std::string>& paths) {
  flags.option("RESULTS", "", paths, "Result files, or folders of them", Flags::required);
}

results::Dataset read_rows(const std::vector<std::string>& paths) {
  return {paths, results::Dataset::Keep::rows, warn, scenario::catalogue()};
}

results::Dataset read_times(const std::vector<std::string>& paths) {
  results::Dataset dataset(paths, results::Dataset::Keep::times, warn, scenario::catalogue());
  if (dataset.launches().empty()) throw InputError(join(paths, ", ") + ": has no result rows");
  return dataset;
}

void Output::declare(Flags& flags, std::vector<std::string> others, const std::string& format_help,
                     const std::string& path_help) {
  others.insert(others.begin(), {"terminal", "markdown"});
  others.emplace_back("page");
  flags.choice("--format", format, others, format_help);
  destination.declare(flags, path_help);
}

void Output::write(const report::Page& page) const {
  destination.write(format == "markdown" ? page.markdown()
                    : format == "page"   ? page.json()
                                         : page.terminal());
}

void Output::write_and_show(const std::function<report::Page()>& page,
                            const std::map<std::string, std::function<std::string()>>& data) const {
  if (!destination.path.empty()) emit(page().terminal());
  write(page, data);
}

void GateOptions::declare(Flags& flags, const std::vector<std::string>& formats) {
  flags.parsed(
      "--threshold", "PERCENT",
      [this](Flags::Text text) { criteria.threshold = parse_fraction(text); },
      "The least change that counts (default: " + report::format_percent(criteria.threshold) + ")");
  flags.parsed(
      "--false-alarms", "PERCENT",
      [this](Flags::Text text) {
        criteria.false_alarms = parse_fraction(text);
        if (criteria.false_alarms <= 0 || criteria.false_alarms > 0.5) {
          throw InputError("must be above 0% and at most 50%");
        }
      },
      "The chance of any false alarm, over all points (default: 2%)");
  flags.flag("--allow-lost", criteria.allow_lost,
             "Pass even if points that had a time are now skipped or missing");
  output.declare(flags, formats, "How to report",
                 "Write the report there, and a table to the terminal");
  flags.flag("--all", all, "List every point in a terminal or Markdown table");
}

void LaunchOptions::declare(Flags& flags, const std::string& command) {
  const auto read_launches = [this](Flags::Text text) {
    launches = Value(text).integer(1, race::most_launches);
  };
  flags.parsed("--launches", "N", read_launches,
               "How many times to launch each side (default: 10)");
  flags.option("--results", "FOLDER", results,
               "Where to keep the launches (default: results/" + command + "-<UTC time>)");
  flags.option("--seed", "N", seed, 0, "Fixes the order of the launches");
  flags.flag("--quiet", quiet, "Show no progress");
  GateOptions::declare(flags);
}

analysis::Spec read_spec(const std::string& path, const std::string& reference) {
  return analysis::parse_spec(read_input(path, max_toml_bytes), path, reference);
}

analysis::Scores score_results(const analysis::Spec& spec, const results::Dataset& dataset) {
  analysis::Scores scores = analysis::score(spec, dataset);
  for (const analysis::SystemScore& system : scores.systems) {
    if (system.is_reference) require_all_points(system, spec);
  }
  return scores;
}

std::vector<analysis::Savings> find_savings(const profile::ProgramProfile& program,
                                            const std::string& path,
                                            const results::Dataset& dataset) {
  std::vector<analysis::Savings> sites = analysis::savings_for(program, dataset);
  if (sites.empty()) {
    throw InputError(
        path +
        ": the results have none of its benchmarks; run the scenario that was recorded with it");
  }
  return sites;
}

ExitCode report_comparison(const report::Comparison& comparison, const GateOptions& options) {
  options.output.write_and_show([&] { return report::page_of(comparison, options.all); },
                                {{"junit", [&] { return report::as_junit(comparison); }},
                                 {"csv", [&] { return report::as_csv(comparison); }},
                                 {"json", [&] { return report::as_json(comparison); }}});
  return comparison.exit_code();
}

}  // namespace mpibench::cli
