#include "tune/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/diagnosis.hpp"
#include "report/point_labels.hpp"
#include "report/tuning.hpp"
#include "scenario/catalogue.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/mpi/library.hpp"
#include "tune/search.hpp"
#include "tune/settings_file.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

/// A file is written if fresh launches clearly save this share of the time.
constexpr double least_confirmed_gain = 0.01;
constexpr size_t fewest_confirming_sets = 5;
/// Launches that follow each other differ more than those that race.
constexpr size_t most_confirming_races = 10, most_confirming_pairs = 20;
/// The share of the budget that confirming may take, if it needs no more for its fewest sets.
constexpr double confirming_share = 0.3;
/// How many single settings a program meets, besides the best combination and the user's own.
constexpr size_t runners_up = 3;

std::string workload_name(const Options& options) {
  if (!options.program.command.empty()) return fs::path(options.program.command.front()).filename();
  if (!options.request.experiment.empty()) return "the experiment " + options.request.experiment;
  std::vector<std::string> names;
  for (const std::string& path : options.request.scenarios) names.push_back(fs::path(path).stem());
  return "the scenario " + join(names, "+");
}

std::vector<Candidate> distinct(std::vector<Candidate> pool) {
  std::set<std::string> seen{""};
  std::erase_if(pool, [&](const Candidate& it) { return !seen.insert(describe(it)).second; });
  return pool;
}

bool turns_han_off(const Change& change) {
  return change.rule && change.variables.contains(han_priority);
}

class Tuner {
 public:
  Tuner(const Options& options, const fs::path& folder)
      : options_(options), launcher_(options.launcher, folder, options.budget) {
    tuning_.workload = workload_name(options);
    tuning_.mpi_library = mpi::library_name();
    tuning_.file = options.output;
  }

  Tuning run() {
    try {
      start();
      program_ ? search_for_program() : search_for_benchmarks();
      if (!search_->chosen().empty()) confirm();
    } catch (const Interrupted&) {
      tuning_.outcome = Tuning::Outcome::interrupted;
    } catch (const OutOfTime&) {
      tuning_.outcome = Tuning::Outcome::out_of_time;
    } catch (const RunError& error) {
      if (tuning_.trials.empty()) throw;
      tell(std::string("mpibench: error: ") + error.what());
      tuning_.outcome = Tuning::Outcome::interrupted;
      // The later lines quote what the launch printed.
      tuning_.notes.push_back("The search ended with an error: " + split(error.what(), '\n').at(0));
    }
    finish();
    return tuning_;
  }

 private:
  Workload& judge() { return program_ ? static_cast<Workload&>(*program_) : *benchmarks_; }

  void show(const std::string& text) const {
    const auto clock = [](double seconds) {
      const std::int64_t whole = std::llround(seconds);
      return fmt::format("{}:{:02}", whole / 60, whole % 60);
    };
    if (!options_.quiet)
      tell(fmt::format("[{} of {}] {}", clock(launcher_.elapsed()), clock(options_.budget), text));
  }

  void start() {
    if (!options_.program.command.empty()) {
      size_t own_values = 0;
      for (const OwnSetting& setting : options_.own_settings) own_values += setting.values.size();
      program_.emplace(launcher_, options_.program, own_values);
      tell(wrap(fmt::format("mpibench: tune will run {} up to {} times, {}, in {}.",
                            options_.program.command.front(), program_->most_runs(),
                            program_->races() ? "two at a time" : "one after the other",
                            fs::current_path().string()),
                2));
    }
    std::vector<std::string> names;
    for (const OwnSetting& setting : options_.own_settings) names.push_back(setting.name);
    show("the settings as they stand");
    launcher_.probe_baseline(names);
    tuning_.ranks = launcher_.baseline().ranks;
    tuning_.nodes = launcher_.baseline().nodes;

    scenario::Request request = options_.request;
    std::optional<profile::ProgramProfile> profile;
    if (program_) {
      show("recording the program");
      profile = program_->record();
      if (profile) request.scenarios = {program_->scenario()};
      if (profile) tuning_.workload = profile->program;  // the command may be a wrapper
      tuning_.notes.push_back(profile
                                  ? report::split_sentence(*profile)
                                  : "None of the program's calls has a benchmark of its own, so "
                                    "the settings were screened on the scenario `tune`.");
    }
    show("the benchmarks as they stand");
    benchmarks_.emplace(launcher_, request, options_.thread_level, profile ? &*profile : nullptr);
    if (program_) program_->validate_with(*benchmarks_);
    share_out_the_budget();
  }

  /// Only what is confirmed is written, so the time for that is set aside first.
  void share_out_the_budget() {
    const double set = judge().seconds_of_set(1, judge().all_rows());
    const double left = options_.budget - launcher_.elapsed();
    const size_t most =
        program_ && !program_->races() ? most_confirming_pairs : most_confirming_races;
    confirming_sets_ = std::clamp(static_cast<size_t>(std::max(confirming_share * left / set, 0.0)),
                                  fewest_confirming_sets, most);
    // And one more set's time, for the checks of the file.
    pace_.limit = options_.budget - static_cast<double>(confirming_sets_ + 1) * set * 1.1;
    if (program_) program_->spare_sets(confirming_sets_ + 1);
    if (launcher_.elapsed() + Contest::fewest_sets * set < pace_.limit) return;
    tuning_.notes.push_back(fmt::format("A pair of launches takes {}, and a search needs about 25.",
                                        format_duration(set)));
    throw OutOfTime();
  }

  /// Within this share of the time that is left.
  void screen(Search& search, std::vector<Candidate> pool, double share) {
    const double limit = pace_.limit;
    pace_.limit = pace_.now() + share * (limit - pace_.now());
    show("which settings are in use");
    std::ranges::move(settings_to_try(launcher_, benchmarks_->rows(), tuning_),
                      std::back_inserter(pool));
    const auto choices = algorithms_to_try(launcher_, benchmarks_->rows(), tuning_);
    pace_.allow(choices.empty() ? 1 : 0.4);
    search.add_best_of(distinct(std::move(pool)));
    pace_.allow(1);
    search.add_algorithms(choices);
    pace_.limit = limit;
  }

  void search_for_benchmarks() {
    screen(search_.emplace(*benchmarks_, pace_, tuning_.trials),
           candidates_for(options_.own_settings, launcher_.baseline()), 0.85);
    pace_.allow(1);
    search_->drop_idle_settings();
  }

  /// The benchmarks only stand for the program, so it also meets some settings that didn't win
  /// there.
  void search_for_program() {
    Search screening(*benchmarks_, pace_, tuning_.trials);
    screen(screening, {}, 0.5);
    std::vector<Candidate> pool = candidates_for(options_.own_settings, launcher_.baseline()),
                           singles = screening.ranking();
    singles.resize(std::min(singles.size(), runners_up));
    pool.insert(pool.begin(), screening.chosen());
    std::ranges::move(singles, std::back_inserter(pool));
    pace_.allow(0.7);
    search_.emplace(*program_, pace_, tuning_.trials).add_best_of(distinct(std::move(pool)));
    pace_.allow(1);
    search_->drop_idle_settings();
  }

  /// The rows that the chosen settings can affect.
  Rows rows_affected() {
    Rows rows;
    for (const Change& change : search_->chosen()) {
      const bool affects_all = change.rows.empty() || turns_han_off(change);
      if (program_ || affects_all) return judge().all_rows();
      rows.insert(rows.end(), change.rows.begin(), change.rows.end());
    }
    return rows;
  }

  void confirm() {
    launcher_.keep_rules_beside(options_.output);
    const fs::path rules = launcher_.environment_of(search_->chosen()).rules_path();
    if (!fs::exists(rules)) unconfirmed_rules_ = rules;
    if (program_) program_->spare_sets(0);
    pace_.until = pace_.limit = options_.budget;
    Contest contest(judge(), {}, judge().all_rows());
    const Contest::Entry& entry = contest.entries.emplace_back(search_->chosen());
    try {
      contest.run(confirming_sets_, pace_, "confirming");
    } catch (const Rejection& rejection) {
      throw RunError("with no setting changed, the launch " + rejection.cause);
    }
    tuning_.outcome = Tuning::Outcome::not_confirmed;
    if (entry.rejection)
      return tuning_.notes.push_back("In fresh launches, the file " + *entry.rejection);
    if (entry.sets.size() < fewest_confirming_sets) throw OutOfTime();
    const Rows rows = rows_affected();
    tuning_.effect = effect_of(contest.shift(entry, rows), entry.sets.size());
    tuning_.points_affected = rows.size();
    if (!program_) note_points(contest, entry);
    if (!is_clear_gain(contest.shift(entry, rows), least_confirmed_gain)) return;
    tuning_.outcome = Tuning::Outcome::confirmed;
    unconfirmed_rules_.clear();
  }

  void note_points(const Contest& contest, const Contest::Entry& entry) {
    report::PointLabels labels;
    for (const Benchmarks::Row& row : benchmarks_->rows()) labels.add(row.key, row.asked_bytes);
    for (const size_t i : benchmarks_->all_rows()) {
      const results::RowKey& key = benchmarks_->rows()[i].key;
      const results::Pairs& defaults = scenario::catalogue().of(key.experiment).defaults;
      tuning_.points.push_back(
          {fmt::format("{}/{}{} at {}", key.benchmark, key.method,
                       labels.what_differs(key, defaults), labels.size(key).text),
           effect_of(contest.shift(entry, {i}), entry.sets.size())});
    }
    std::ranges::sort(tuning_.points, std::greater(),
                      [](const auto& it) { return it.effect.change; });
  }

  bool has_untried() const {
    return std::ranges::count(tuning_.trials, Tuning::Trial::Outcome::no_time,
                              &Tuning::Trial::outcome) > 0;
  }

  void add_notes(const Candidate& written) {
    const auto note_if = [&](bool holds, const std::string& text) {
      if (holds) tuning_.notes.push_back(text);
    };
    note_if(std::ranges::any_of(written, &Change::may_change_digits),
            "The last digits of results may change, as these settings may add numbers up in "
            "another order.");
    note_if(
        std::ranges::any_of(written, turns_han_off),
        "Open MPI follows the rules only with its component `han` off, so the file turns that off "
        "for all collectives.");
    note_if(std::ranges::any_of(written, &Change::lowers_eager_limit),
            "A lower eager limit can deadlock a program that relies on MPI to buffer its sends.");
    note_if(has_untried() && tuning_.outcome < Tuning::Outcome::out_of_time,
            "Some settings were not measured, so a larger --budget may find more.");
    note_if(program_ && options_.program.check.empty(),
            "Only the program's exit code was looked at. --check can judge its results.");
    if (program_ && !program_->why_no_race().empty())
      tuning_.notes.push_back("The launches ran one after the other, as the program " +
                              program_->why_no_race() + '.');
    note_if(tuning_.mpi_library.starts_with("Intel"),
            "Intel MPI has a tuner of its own: see I_MPI_TUNING_MODE in its manual.");
  }

  void finish() {
    const Candidate chosen = search_ ? search_->chosen() : Candidate();
    const std::vector<std::string> subjects = subjects_of(chosen);
    for (const std::string& subject : subjects) {
      Tuning::Effect effect = subjects.size() == 1 ? tuning_.effect : Tuning::Effect();
      if (subjects.size() > 1 && search_->effects().contains(subject))
        effect = search_->effects().at(subject);
      tuning_.settings.push_back({describe(only(chosen, subject)), effect});
    }
    const auto is_judged = [&](const Tuning::Trial& trial) {
      return trial.effect.sets > 0 && trial.measured_on == judge().kind();
    };
    if (tuning_.outcome == Tuning::Outcome::nothing_found && has_untried() &&
        std::ranges::none_of(tuning_.trials, is_judged))
      tuning_.outcome = Tuning::Outcome::out_of_time;
    add_notes(tuning_.outcome == Tuning::Outcome::confirmed ? chosen : Candidate());
    for (const char* kind : {"benchmarks/baseline", "program/baseline"}) {
      if (fs::exists(launcher_.folder() / kind)) tuning_.baseline = kind;
    }
    if (!unconfirmed_rules_.empty()) fs::remove(unconfirmed_rules_);
    // A search that was cut short has nothing to put in the place of an earlier file.
    if (tuning_.outcome < Tuning::Outcome::out_of_time || !has_content(options_.output))
      tuning_.file =
          write_settings_file(tuning_, subjects, launcher_.environment_of(chosen), options_.force);
    replace_file(launcher_.folder() / "tune.json", report::as_json(tuning_));
  }

  const Options& options_;
  Launcher launcher_;
  Pace pace_{[this] { return launcher_.elapsed(); },
             [this](const std::string& text) { show(text); }};
  std::optional<Program> program_;
  std::optional<Benchmarks> benchmarks_;
  std::optional<Search> search_;
  size_t confirming_sets_ = 0;
  /// A rules file beside the output that is ours to remove.
  fs::path unconfirmed_rules_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(const Options& options, const fs::path& folder) { return Tuner(options, folder).run(); }

}  // namespace mpibench::tune
