#include "report/plot_data.hpp"

#include <algorithm>
#include <memory>

#include "analysis/advice/advice.hpp"
#include "cli/reporting.hpp"
#include "race/folder.hpp"
#include "report/advice.hpp"
#include "report/comparison.hpp"
#include "report/history.hpp"
#include "report/links.hpp"
#include "report/overview.hpp"
#include "report/race.hpp"
#include "report/savings.hpp"
#include "report/scores.hpp"
#include "report/tuning.hpp"
#include "report/words.hpp"
#include "scenario/catalogue.hpp"
#include "scenario/filter.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::cli::plot_data_command {
namespace {

using results::Dataset;
using Paths = std::vector<std::string>;

struct Options {
  Paths paths, baseline, races, tunings;
  std::string spec, profile, benchmark;
  std::optional<double> threshold;
  bool allow_lost = false;
  bool skip_other_files = false, history = false;
};

/// Imported launches count once for each date that they state.
size_t occasions_of(const results::Track& track, const Dataset& dataset) {
  size_t launches = 0;
  std::set<std::string> dates;
  for (const auto* results : {&track.timings, &track.misses}) {
    for (const results::Result& result : *results) {
      const results::Launch& launch = dataset.launches()[result.launch];
      if (launch.settings.at("tool").empty()) {
        ++launches;
      } else if (!launch.timestamp.empty()) {
        dates.insert(launch.timestamp.substr(0, launch.timestamp.find('T')));
      }
    }
  }
  return launches + dates.size();
}

/// Reads the results once, and makes the findings of each command that applies.
class Collector {
 public:
  explicit Collector(const Options& options) : options_(options) {}

  std::string json() {
    for (const results::Track& track : dataset_.tracks()) add_benchmark(track.key.benchmark);
    if (data_.benchmarks.empty()) return as_json(data_, dataset_);
    data_.documents = {{"table", as_json(report::overview_of(dataset_, is_wanted_))},
                       {"advice", report::as_json(analysis::advise(dataset_))},
                       {"links", report::as_json(analysis::analyse_links(dataset_))}};
    if (program_) {
      const auto sites = find_savings(*program_, options_.profile, dataset_);
      add_view("savings", "", report::as_json(*program_, sites), report::page_of(*program_, sites));
    }
    if (!options_.spec.empty()) {
      const analysis::Spec spec = read_spec(options_.spec);
      const analysis::Scores scores = score_results(spec, dataset_);
      add_view("score", "", report::as_json(scores), report::page_of(scores));
    } else if (dataset_.tools() != std::set<std::string>{""}) {
      data_.documents["scaling"] = report::as_json(analysis::scalings_of_imports(dataset_));
    }
    for (const std::string& folder : options_.races) add_race(folder);
    for (const std::string& folder : options_.tunings) {
      const analysis::Tuning tuning = report::read_tuning(folder);
      add_view("tune", folder, report::as_json(tuning), report::page_of(tuning));
    }
    if (!options_.baseline.empty()) add_comparison();
    if (options_.history) add_histories();
    return as_json(data_, dataset_);
  }

 private:
  void add_benchmark(const std::string& name) {
    if (seen_.insert(name).second && is_wanted_(name) && !is_of_start_up(name))
      data_.benchmarks.push_back(name);
  }

  /// Whether the benchmark stands only for a program's start-up calls, and the program has others.
  bool is_of_start_up(const std::string& name) const {
    if (!program_ || !options_.benchmark.empty()) return false;
    bool is_recorded = false, has_others = false;
    for (const profile::Pattern& pattern : program_->patterns) {
      for (const profile::SizeClass& point : pattern.points) {
        if (point.benchmark == name && !pattern.is_start_up) return false;
        is_recorded |= point.benchmark == name;
        has_others |= !point.benchmark.empty() && !pattern.is_start_up;
      }
    }
    return is_recorded && has_others;
  }

  void add_view(const std::string& kind, const std::string& name, std::string json,
                const report::Page& page) {
    data_.views[kind].emplace_back(name, std::move(json), page, is_wanted_);
  }

  analysis::Criteria criteria(double usual_threshold = analysis::Criteria().threshold) const {
    return {.threshold = options_.threshold.value_or(usual_threshold),
            .allow_lost = options_.allow_lost};
  }

  /// Reads files a second time, so it drops their warnings, which were given already.
  static Dataset times_in(const Paths& files) {
    return {files, Dataset::Keep::times, [](const std::string&) {}, scenario::catalogue()};
  }

  void add_race(const std::string& folder) {
    const auto sides = race::read_race(
        folder, race::read_index(folder), [](const std::string&) {}, scenario::catalogue());
    if (sides.size() < 2) return;
    const analysis::Race race = judge_race(sides, criteria(analysis::default_race_threshold));
    add_view("race", folder, report::as_json(race), report::page_of(race, true));
  }

  /// The baseline may be among the results, as one file of their folder.
  void add_comparison() {
    Dataset baseline(results::without_other_files(options_.baseline, false, note_),
                     Dataset::Keep::times, note_, scenario::catalogue());
    if (baseline.launches().empty()) throw InputError("--baseline: it has no result rows");
    std::set<std::string> earlier;
    for (const auto& [file, runs] : baseline.files()) earlier.insert(runs.begin(), runs.end());
    Paths candidate;
    for (const auto& [file, runs] : dataset_.files()) {
      if (!std::ranges::includes(earlier, runs)) candidate.push_back(file);
    }
    if (candidate.empty())
      throw InputError("--baseline: it holds every launch of the results, so none is compared");
    const report::Comparison comparison =
        analysis::compare::compare(std::move(baseline), times_in(candidate), criteria());
    add_view("comparison", "", report::as_json(comparison), report::page_of(comparison, true));
  }

  /// One for each system that measured a point at least three times. Other systems are not its
  /// past.
  void add_histories() {
    std::map<std::string, std::string> system_of;
    for (const results::Row& row : dataset_.rows()) system_of.try_emplace(row.run_id, row.system);
    std::map<std::set<std::string>, Paths> by_systems;
    for (const auto& [file, runs] : dataset_.files()) {
      std::set<std::string> systems;
      for (const std::string& run : runs) systems.insert(system_of[run]);
      by_systems[systems].push_back(file);
    }
    for (const auto& [systems, files] : by_systems) {
      Dataset own = times_in(files);
      const auto is_repeated = [&](const results::Track& track) {
        return is_wanted_(track.key.benchmark) && occasions_of(track, own) >= 3;
      };
      if (std::ranges::none_of(own.tracks(), is_repeated)) continue;
      try {
        const auto history = analysis::history::find_history(std::move(own), criteria());
        add_view("history", report::format_values({systems.begin(), systems.end()}),
                 report::as_json(history), report::page_of(history, true));
      } catch (const InputError& error) {
        note_(std::string("the history is missing: ") + error.what());
      }
    }
  }

  const Options& options_;
  const scenario::NameMatcher is_wanted_ = scenario::matcher_for("--benchmark", options_.benchmark);
  const std::optional<profile::ProgramProfile> program_ =
      options_.profile.empty() ? std::nullopt
                               : std::optional(profile::read_profile(options_.profile));
  report::PlotData data_;
  std::set<std::string> seen_;
  const results::WarningHandler note_ = [this](const std::string& text) {
    data_.notes.push_back(text);
  };
  const Dataset dataset_{
      results::without_other_files(options_.paths, options_.skip_other_files, note_),
      Dataset::Keep::rows, note_, scenario::catalogue()};
};

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  declare_results(flags, options->paths);
  flags.option("--benchmark", "REGEX", options->benchmark, "Only the benchmarks that match");
  flags.flag("--skip-other-files", options->skip_other_files,
             "Pass over named files that hold no results");
  flags.flag("--history", options->history, "Add each system's history");
  flags.option("--baseline", "PATH", options->baseline,
               "Add a comparison with this baseline; may be repeated");
  flags.option("--race", "FOLDER", options->races, "Add this race; may be repeated");
  flags.option("--tune", "FOLDER", options->tunings, "Add this search of `tune`; may be repeated");
  flags.option("--spec", "FILE", options->spec, "Add the scores");
  flags.option("--profile", "FILE", options->profile, "Add what a change would save this program");
  flags.flag("--allow-lost", options->allow_lost, "Accept points that are now skipped or missing");
  flags.parsed(
      "--threshold", "PERCENT",
      [options](Flags::Text text) { options->threshold = parse_fraction(text); },
      "The least change that counts");
  return [options] {
    emit(Collector(*options).json());
    return ExitCode::ok;
  };
}

const Command command("plot-data", Job::other,
                      "Print the rows and findings that mpibench-plot draws, as JSON",
                      "  mpibench plot-data results/ --history", declare);

}  // namespace
}  // namespace mpibench::cli::plot_data_command
