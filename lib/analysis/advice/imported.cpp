#include "analysis/advice/imported.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace mpibench::analysis {
namespace {

/// How far a launch may be from the median of many.
constexpr double launch_spread = 1.2;
constexpr double least_breach = 1.10;
/// OSU gives the mean over the ranks, and most ranks leave a reduce or a bcast before the last.
constexpr double last_over_mean = 2;

/// The tests that ran alike, by their parameters.
using Tests = std::map<results::Pairs, std::vector<const Contest*>>;

const Contest* test_with(const Tests& tests, const results::Pairs& params,
                         const std::string& method) {
  if (!tests.contains(params)) return nullptr;
  for (const Contest* contest : tests.at(params)) {
    if (std::ranges::count(contest->choices, method) > 0) return contest;
  }
  return nullptr;
}

/// The tests that stand in for this one. Empty if any is missing.
std::vector<const Contest*> steps_for(const Contest& contest, const Guideline& rule,
                                      const Tests& tests) {
  std::vector<const Contest*> steps;
  for (const std::string& value : rule.steps) {
    results::Pairs params = contest.series.params.pairs();
    params[rule.key] = value;
    if (value == contest.declared->defaults.at(rule.key)) params.erase(rule.key);
    const Contest* step = test_with(tests, params, rule.method);
    if (step == nullptr && !steps.empty() && params.erase(rule.key_of_first_step) > 0)
      step = test_with(tests, params, rule.method);
    if (step == nullptr) return {};
    steps.push_back(step);
  }
  return steps;
}

std::span<const Result> timings_of(const Contest& contest, std::int64_t bytes,
                                   const std::string& method) {
  const auto point = std::ranges::lower_bound(contest.points, bytes, {}, &Point::bytes);
  if (point == contest.points.end() || point->bytes != bytes) return {};
  return point->timings(method);
}

std::optional<Violation> breach_of(const Guideline& rule, const Contest& contest,
                                   const std::vector<const Contest*>& steps) {
  Violation violation{.guideline = rule.name,
                      .expectation = rule.expectation,
                      .site = contest.site,
                      .series = contest.series,
                      .labels = labels_of(contest.points),
                      .declared = contest.declared,
                      .key = rule.key};
  for (const Point& point : contest.points) {
    stats::Estimate sum{0, 0, 0};
    RowRefs rows;
    for (const Contest* step : steps) {
      const std::span<const Result> timings = timings_of(*step, point.bytes, rule.method);
      if (timings.empty()) break;
      const stats::Estimate time = unpaired_time(timings);
      sum = {sum.value + time.value, sum.low + time.low, sum.high + time.high};
      rows.push_back(timings.front().row);
    }
    if (rows.size() < steps.size() || !point.has(rule.method)) continue;
    const stats::Estimate ratio = quotient(unpaired_time(point.timings(rule.method)), sum);
    const bool adds_means = steps.size() > 1 && rows.front()->tool == "osu";
    if (ratio.low <= least_breach * (adds_means ? last_over_mean : 1)) continue;
    violation.sizes.push_back(point.bytes);
    if (ratio.value <= violation.factor) continue;
    violation.factor = ratio.value;
    violation.row = point.timings(rule.method).front().row;
    violation.rival = rows.front();
    violation.steps = rows;
  }
  return violation.sizes.empty() ? std::nullopt : std::optional(violation);
}

}  // namespace

bool is_imported(std::span<const Result> timings) { return !timings.front().row->tool.empty(); }

bool is_imported(const Contest& contest) {
  return !contest.runs.empty() && !contest.runs.front().front()->tool.empty();
}

stats::Estimate unpaired_time(std::span<const Result> timings) {
  std::vector<stats::Estimate> times;
  for (const Result& result : timings) {
    const double time = result.median_us;
    times.push_back({time, time / launch_spread, time * launch_spread});
  }
  return across_launches(times);
}

std::vector<Violation> broken_across_tests(std::span<const Answer> answers) {
  using Job = std::tuple<SiteKey, std::string, std::string, std::int64_t, std::int64_t>;
  std::map<Job, Tests> jobs;
  std::vector<std::pair<const Contest*, const Tests*>> imported;
  for (const Answer& answer : answers) {
    const Contest& contest = answer.contest;
    if (!is_imported(contest)) continue;
    Tests& tests = jobs[{contest.site, contest.runs.front().front()->tool,
                         contest.series.experiment, contest.series.ranks, contest.nodes}];
    tests[contest.series.params.pairs()].push_back(&contest);
    imported.emplace_back(&contest, &tests);
  }
  std::vector<Violation> violations;
  for (const auto& [contest, tests] : imported) {
    for (const Guideline& rule : contest->declared->guidelines) {
      if (rule.against != Guideline::Against::other_values ||
          contest->declared->values(contest->series.params).at(rule.key).text() != rule.value)
        continue;
      const std::vector<const Contest*> steps = steps_for(*contest, rule, *tests);
      if (steps.empty()) continue;
      if (auto breach = breach_of(rule, *contest, steps)) violations.push_back(std::move(*breach));
    }
  }
  return violations;
}

}  // namespace mpibench::analysis
