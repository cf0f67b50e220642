#include "tune/benchmarks.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <span>

#include "analysis/race.hpp"
#include "results/dataset.hpp"
#include "results/turns.hpp"
#include "run/launch.hpp"
#include "support/text.hpp"

namespace mpibench::tune {
namespace {

using results::Dataset;
using results::Status;

/// Launches differ more than the samples within one do, so many short ones tell most.
constexpr const char* short_point = "max_time=10ms";
constexpr int turns_at_a_point = 10;
/// They are alive together, and share the memory.
constexpr size_t most_candidates_at_once = 11;
/// --filter takes 4,000 bytes.
constexpr size_t longest_filter = 3900;
/// Of a program's time in MPI.
constexpr double least_weight = 0.003;

std::string filter_for(const std::set<std::string>& methods) {
  std::vector<std::string> patterns(methods.size());
  std::ranges::transform(methods, patterns.begin(), regex_literal);
  const std::string filter = "^(" + join(patterns, "|") + ")$";
  return filter.size() <= longest_filter ? filter : "";
}

std::string method_of(const results::RowKey& key) { return key.benchmark + '/' + key.method; }

/// By "benchmark/method" and size.
using Weights = std::map<std::pair<std::string, std::int64_t>, double>;

Weights weights_of(const profile::ProgramProfile& program) {
  Weights weights;
  for (const profile::Pattern& pattern : program.patterns) {
    for (const profile::SizeClass& point : pattern.points) {
      const double share = point.busy_seconds / program.mpi.busy_seconds;
      if (!point.benchmark.empty() && share >= least_weight)
        weights[{point.benchmark + '/' + pattern.method, point.bytes}] += share;
    }
  }
  return weights;
}

/// Another barrier would release the ranks otherwise, and so seem to change the other collectives.
bool times_a_barrier(const scenario::Plan& plan) {
  return std::ranges::any_of(plan.series, [](const scenario::PlannedSeries& series) {
    return series.params.value("operation") == "barrier";
  });
}

Dataset results_of(const race::Attempt& attempt) {
  return {{attempt.csv.string()}, Dataset::Keep::times, [](const std::string&) {}};
}

std::optional<std::string> wrong_data_in(const Dataset& dataset) {
  const auto found = std::ranges::find(dataset.tracks(), Status::invalid, &results::Track::status);
  if (found == dataset.tracks().end()) return std::nullopt;
  return fmt::format("gave wrong data in {}: {}", method_of(found->key), found->note);
}

/// Empty if the row has no time.
std::vector<double> times_of(const results::RowKey& key, const Dataset& dataset,
                             const results::Turns& turns) {
  const results::Track* track = dataset.find(key);
  if (track == nullptr || track->timings.empty()) return {};
  const auto own = turns.find(key.label());
  if (own == turns.end() || own->second.empty()) return {track->timings.front().median_us};
  return own->second;
}

}  // namespace

Benchmarks::Benchmarks(Launcher& launcher, scenario::Request request,
                       const std::string& thread_level, const profile::ProgramProfile* program)
    : launcher_(launcher), filter_(request.filter) {
  const Facts& facts = launcher.baseline();
  scenario::Files files{.leaves_pipes = true};
  const scenario::Plan plan =
      run::plan_from_disk(request, {system::Machine::even(facts.ranks, facts.nodes), true}, files);
  std::vector<std::string> own_keys{short_point, "refine=false"};
  if (times_a_barrier(plan)) own_keys.emplace_back("sync=clock");
  for (const std::string& own : own_keys) {
    const auto has_same_key = [&](const std::string& it) {
      return lower(it).starts_with(own.substr(0, own.find('=') + 1));
    };
    if (std::ranges::none_of(request.overrides, has_same_key)) request.overrides.push_back(own);
  }
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) arguments_ += fmt::format("{} {} ", flag, shell_word(value));
  };
  for (const std::string& path : request.scenarios) add("--scenario", fs::absolute(path));
  add("--experiment", request.experiment);
  for (const std::string& text : request.overrides) add("--set", text);
  add("--thread-level", thread_level);
  arguments_ += fmt::format("--quiet --turns {}", turns_at_a_point);
  launch_baseline(program);
}

void Benchmarks::launch_baseline(const profile::ProgramProfile* program) {
  const Weights weights = program != nullptr ? weights_of(*program) : Weights();
  std::set<std::string> methods;
  for (const auto& entry : weights) methods.insert(entry.first.first);
  if (!methods.empty()) filter_ = filter_for(methods);
  const race::Attempt attempt = launcher_.attempt(side({}, {}), results_);
  const double start = launcher_.elapsed();
  if (launcher_.run(attempt.script, attempt.log, HUGE_VAL)) {
    throw RunError(fmt::format("with no setting changed, the benchmarks fail:\n  {}\n{}",
                               attempt.command, race::end_of(attempt.log)));
  }
  const double seconds = launcher_.elapsed() - start;
  const Dataset dataset = results_of(attempt);
  for (const results::Track& track : dataset.tracks()) {
    const auto weight = weights.find({method_of(track.key), track.key.bytes});
    if (track.timings.empty() || (!weights.empty() && weight == weights.end())) continue;
    rows_.push_back({track.key, track.asked_bytes, weights.empty() ? 0 : weight->second});
  }
  if (rows_.empty()) throw RunError(attempt.csv.string() + ": has no time to make shorter");
  patience_ = 10 + 5 * seconds;
  // Taking turns costs about twice as much. Each set then corrects this guess.
  seconds_per_row_ = 2 * std::max(seconds - launcher_.start_up_seconds(), seconds / 4) /
                     static_cast<double>(rows_.size());
}

Rows Benchmarks::all_rows() const {
  Rows all(rows_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::set<std::string> Benchmarks::methods_of(const Rows& rows) const {
  std::set<std::string> methods;
  for (const size_t row : rows) methods.insert(method_of(rows_[row].key));
  return methods;
}

size_t Benchmarks::rows_measured_for(const Rows& rows) const {
  const std::set<std::string> methods = methods_of(rows);
  return std::ranges::count_if(rows_,
                               [&](const Row& it) { return methods.contains(method_of(it.key)); });
}

race::Side Benchmarks::side(const Candidate& candidate, const Rows& rows) {
  std::string filter = rows.size() < rows_.size() ? filter_for(methods_of(rows)) : "";
  if (filter.empty()) filter = filter_;
  return launcher_.side(
      candidate, arguments_ + (filter.empty() ? "" : " --filter " + shell_word(filter)), results_);
}

std::optional<std::string> Benchmarks::fault(const Candidate& candidate) {
  const race::Side own = side(candidate, all_rows());
  if (validated_.contains(own.name)) return std::nullopt;
  const race::Attempt attempt = launcher_.attempt(own, results_);
  std::optional<std::string> cause = launcher_.run(attempt.script, attempt.log, patience_);
  if (attempt.holds_wrong_data()) cause = wrong_data_in(results_of(attempt));
  if (!cause) validated_.insert(own.name);
  return cause;
}

std::vector<Logs> Benchmarks::race_together(const std::vector<race::Side>& sides,
                                            const Rows& rows) {
  const auto reject = [&](const std::string& name, const std::string& cause) {
    const size_t at = std::ranges::find(sides, name, &race::Side::name) - sides.begin();
    return Rejection{cause, at == 0 ? std::nullopt : std::optional(at - 1)};
  };
  const auto outcome = launcher_.run_set(sides, results_, patience_);
  if (const auto* failure = std::get_if<race::Failure>(&outcome)) {
    const std::string what = failure->cause.starts_with("hung") ? "hung" : failure->cause;
    throw reject(failure->attempt->side, with_cause_from(failure->attempt->log, what));
  }
  std::vector<std::vector<double>> reference;
  std::vector<Logs> all;
  for (const race::Attempt& attempt : std::get<0>(outcome)) {
    const Dataset dataset = results_of(attempt);
    if (const auto cause = wrong_data_in(dataset)) throw reject(attempt.side, *cause);
    const results::Turns turns = results::read_turns(attempt.csv);
    if (reference.empty()) {
      for (const Row& row : rows_) reference.push_back(times_of(row.key, dataset, turns));
      continue;
    }
    Logs& logs = all.emplace_back(rows_.size(), NAN);
    for (const size_t row : rows) {
      if (reference[row].empty()) continue;
      const std::vector<double> times = times_of(rows_[row].key, dataset, turns);
      if (times.empty()) throw reject(attempt.side, "could not run " + rows_[row].key.label());
      logs[row] = analysis::change_in_turns(times, reference[row]);
    }
    if (rows.size() == rows_.size()) validated_.insert(attempt.side);
  }
  return all;
}

std::vector<Logs> Benchmarks::compare(const Candidate& reference,
                                      const std::vector<Candidate>& others, const Rows& rows) {
  const double start = launcher_.elapsed();
  std::vector<Logs> all;
  size_t launches = 0;
  while (all.size() < others.size()) {
    std::vector<race::Side> sides{side(reference, rows)};
    for (size_t i = all.size(); i < others.size() && sides.size() <= most_candidates_at_once; ++i) {
      sides.push_back(side(others[i], rows));
      if (std::ranges::count(sides, sides.back().name, &race::Side::name) > 1)
        throw Rejection{"is the same as another candidate", i};
    }
    try {
      std::ranges::move(race_together(sides, rows), std::back_inserter(all));
    } catch (Rejection& rejection) {
      if (rejection.candidate) *rejection.candidate += all.size();
      throw;
    }
    launches += sides.size();
  }
  const double each = (launcher_.elapsed() - start) / static_cast<double>(launches);
  seconds_per_row_ = std::max(each - launcher_.start_up_seconds(), each / 10) /
                     static_cast<double>(rows_measured_for(rows));
  return all;
}

double Benchmarks::seconds_of_set(size_t others, const Rows& rows) const {
  return static_cast<double>(others + 1) *
         (launcher_.start_up_seconds() +
          seconds_per_row_ * static_cast<double>(rows_measured_for(rows)));
}

/// A program's times add up. A scenario's points count alike, whatever their times.
double Benchmarks::combine(const Logs& logs, const Rows& rows) const {
  const bool adds_up = rows_.front().weight > 0;
  double sum = 0, weights = 0;
  for (const size_t row : rows) {
    if (std::isnan(logs[row])) continue;
    sum += adds_up ? rows_[row].weight * std::exp(logs[row]) : logs[row];
    weights += adds_up ? rows_[row].weight : 1;
  }
  if (weights == 0) return NAN;
  return adds_up ? std::log(sum / weights) : sum / weights;
}

}  // namespace mpibench::tune
