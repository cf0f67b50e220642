#include "tune/program.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

#include "results/dataset.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace mpibench::tune {

Program::Program(Launcher& launcher, ProgramOptions options, size_t own_values)
    : launcher_(launcher),
      options_(std::move(options)),
      most_runs_(150 + 20 * own_values),
      order_(std::random_device()()) {
  for (const std::string& word : options_.command) arguments_ += ' ' + shell_word(word);
}

race::Side Program::side(const Candidate& candidate) {
  return launcher_.side(candidate, "time --quiet --" + arguments_, results_);
}

void Program::prepare(size_t runs) {
  if (runs_ + runs + spared_runs_ > most_runs_) throw OutOfTime();
  runs_ += runs;
  if (options_.prepare.empty()) return;
  if (const auto cause =
          launcher_.run(options_.prepare, launcher_.folder() / "prepare.log", HUGE_VAL))
    throw RunError("--prepare: the command " + *cause);
}

std::optional<std::string> Program::check(const fs::path& log) {
  if (options_.check.empty()) return std::nullopt;
  const auto cause =
      launcher_.run(fmt::format("exec < {}\n{}", shell_word(log.string()), options_.check),
                    fs::path(log).replace_extension(".check.log"), HUGE_VAL);
  return cause ? std::optional("failed --check, which " + *cause) : cause;
}

std::optional<profile::ProgramProfile> Program::record() {
  const fs::path folder = scenario().parent_path(), log = folder / "baseline" / "program.log";
  const std::string command =
      launcher_
          .side({},
                fmt::format("record --output {} --{}",
                            shell_word(fs::absolute(scenario()).string()), arguments_),
                folder)
          .command;
  const double start = launcher_.elapsed();
  prepare(1);
  if (launcher_.run(command, log, HUGE_VAL)) {
    throw RunError(fmt::format("with no setting changed, the program fails:\n  {}\n{}",
                               public_command(command), race::end_of(log)));
  }
  patience_ = 10 + 5 * (launcher_.elapsed() - start);
  try {
    // The recorder's own messages would be among the output to check.
    if (!options_.check.empty()) run_alone({}, std::nullopt);
  } catch (const Rejection& rejection) {
    throw RunError("with no setting changed, the program " + rejection.cause);
  }
  seconds_of_runs_ = launcher_.elapsed() - start;
  if (!fs::exists(scenario())) return std::nullopt;
  return profile::read_profile(scenario().replace_extension(".profile.json"));
}

std::optional<std::string> Program::obstacle(const Candidate& candidate) {
  std::optional<std::string> cause = benchmarks_->obstacle(candidate);
  if (!cause) cause = fault(candidate);
  // In a race the copies share their files, so --check might judge the other copy's.
  if (cause || !races() || options_.check.empty() || checked_alone_.contains(side(candidate).name))
    return cause;
  const double start = launcher_.elapsed();
  try {
    run_alone(candidate, std::nullopt);
    checked_alone_.insert(side(candidate).name);
  } catch (const Rejection& rejection) {
    cause = rejection.cause;
  }
  seconds_of_runs_ += launcher_.elapsed() - start;
  return cause;
}

double Program::time_in(const race::Attempt& attempt, std::optional<size_t> index) {
  if (!fs::exists(attempt.csv))
    throw Rejection{with_cause_from(attempt.log, "left no time"), index};
  const results::Dataset dataset({attempt.csv.string()}, results::Dataset::Keep::times,
                                 [](const std::string&) {});
  const results::Track& row = dataset.tracks().at(0);
  if (row.timings.empty()) throw Rejection{"failed: " + row.note, index};
  return row.timings.front().median_us;
}

double Program::run_alone(const Candidate& candidate, std::optional<size_t> index) {
  const race::Attempt attempt = launcher_.attempt(side(candidate), results_);
  prepare(1);
  std::optional<std::string> cause = launcher_.run(attempt.script, attempt.log, patience_);
  if (!cause) cause = check(attempt.log);
  if (cause) throw Rejection{*cause, index};
  return time_in(attempt, index);
}

/// Two at a time, so that the copies need only twice the memory.
std::optional<double> Program::race_pair(const Candidate& reference, const Candidate& other,
                                         size_t index) {
  const std::vector<race::Side> sides{side(reference), side(other)};
  if (sides[0].name == sides[1].name) throw Rejection{"is the same as another candidate", index};
  prepare(2);
  const auto outcome = launcher_.run_set(sides, results_, patience_);
  const auto* failure = std::get_if<race::Failure>(&outcome);
  const bool lost_turns =
      failure != nullptr && failure->kind == race::Failure::Kind::turns_not_kept;
  // Once may be a stall of the machine.
  if (std::exchange(lost_last_turns_, lost_turns) && lost_turns)
    why_no_race_ = failure->cause.substr(0, failure->cause.rfind(';'));
  if (lost_turns) return std::nullopt;
  if (failure != nullptr) {
    throw Rejection{with_cause_from(failure->attempt->log, failure->cause),
                    failure->attempt->side == sides[0].name ? std::nullopt : std::optional(index)};
  }
  const std::vector<race::Attempt>& attempts = std::get<0>(outcome);
  // The copies shared their files, and the reference has passed before.
  for (const race::Attempt& attempt : attempts) {
    if (const auto cause = check(attempt.log)) throw Rejection{*cause, index};
  }
  return std::log(time_in(attempts[1], index) / time_in(attempts[0], std::nullopt));
}

std::vector<Logs> Program::compare(const Candidate& reference, const std::vector<Candidate>& others,
                                   const Rows&) {
  const double start = launcher_.elapsed();
  std::vector<Logs> all;
  while (races() && all.size() < others.size()) {
    if (const auto log = race_pair(reference, others[all.size()], all.size()))
      all.push_back({*log});
  }
  if (all.size() < others.size()) {
    std::vector<size_t> order(others.size() + 1);
    std::iota(order.begin(), order.end(), 0);
    order_.shuffle(order);
    std::vector<double> times(order.size());
    for (const size_t i : order)
      times[i] = i < others.size() ? run_alone(others[i], i) : run_alone(reference, std::nullopt);
    while (all.size() < others.size()) all.push_back({std::log(times[all.size()] / times.back())});
  }
  seconds_of_runs_ += launcher_.elapsed() - start;
  return all;
}

double Program::seconds_of_set(size_t others, const Rows&) const {
  const size_t runs = races() ? 2 * others : others + 1;
  return seconds_of_runs_ * static_cast<double>(runs) / static_cast<double>(runs_);
}

}  // namespace mpibench::tune
