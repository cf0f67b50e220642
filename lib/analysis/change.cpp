#include "analysis/change.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/machine_state.hpp"
#include "stats/outliers.hpp"
#include "stats/significance.hpp"

namespace mpibench::analysis {
namespace {

/// Raw and adjusted times are both tested, so that the probes can't hide a change. They share a
/// point's allowance of false alarms, and the adjusted ones, which see more, get most of it.
constexpr double raw_share = 0.25;

/// With fewer launches, fitting the probes adds more noise than it takes out.
constexpr size_t fewest_to_adjust = 8;

constexpr double probe_p_value = 0.001;
constexpr double probe_threshold = 0.05;

/// The p-value of a rise. The t-test alone would take a launch or two in the rarer hump of a
/// two-humped machine for a change, so the groups must also lie on either side of a line.
double p_value_of_rise(std::span<const double> values, size_t split, const stats::Shift& shift,
                       double threshold, double overlap) {
  if (shift.degrees_of_freedom < 1 || shift.value <= std::log1p(threshold)) return 1;
  const auto middle = [](std::span<const double> part) {
    return stats::median({part.begin(), part.end()});
  };
  const double line = (middle(values.first(split)) + middle(values.subspan(split))) / 2;
  return stats::separation_p_value(values, split, line) <= overlap * 1.001 ? shift.p_value() : 1;
}

std::vector<double> negated(std::vector<double> values) {
  for (double& value : values) value = -value;
  return values;
}

bool moved(std::vector<double> values, const std::vector<double>& after) {
  const size_t split = values.size();
  values.insert(values.end(), after.begin(), after.end());
  for (double& value : values) value = std::log(value);
  if (stats::estimate_shift(values, split).value < 0) values = negated(std::move(values));
  const stats::Shift shift = stats::estimate_shift(values, split);
  const double overlap = usual_overlap(split, after.size());
  return p_value_of_rise(values, split, shift, probe_threshold, overlap) <= probe_p_value;
}

}  // namespace

// Times need not follow a probe from one state to another as they do within a state.
LogTimes::LogTimes(std::span<const Result> timings) : probes(jumps_of_state(timings)) {
  times.reserve(timings.size());
  for (const Result& timing : timings) times.push_back(std::log(timing.median_us));
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    stats::Covariate values = probe_readings(timings, probe);
    if (values.size() < timings.size()) continue;
    for (double& value : values) value = std::log(value);
    probes.push_back(std::move(values));
  }
}

void LogTimes::remove(const std::vector<size_t>& launches, size_t& split) {
  for (size_t removed = 0; const size_t launch : launches) {
    const size_t at = launch - removed++;
    times.erase(times.begin() + at);
    for (stats::Covariate& probe : probes) probe.erase(probe.begin() + at);
    if (at < split) --split;
  }
}

double usual_overlap(size_t first, size_t second) {
  return std::max(0.05, stats::least_rank_p_value(first, second));
}

double median_time(std::span<const Result> timings) {
  std::vector<double> times(timings.size());
  std::ranges::transform(timings, times.begin(), &Result::median_us);
  return stats::median(std::move(times));
}

Figure figure_of(const stats::Shift& shift) {
  if (shift.degrees_of_freedom < 1) return {std::expm1(shift.value)};
  const stats::Estimate logs = shift.interval();
  return {std::expm1(logs.value), std::expm1(logs.low), std::expm1(logs.high)};
}

Change measure_change(std::span<const Result> timings, size_t split, double threshold,
                      double overlap) {
  LogTimes logs(timings);
  // One stray launch would inflate the spread, and so hide any change.
  logs.remove(stats::find_strays(logs.times, split), split);
  Change change{.raw = stats::estimate_shift(logs.times, split),
                .strays = timings.size() - logs.times.size()};
  const auto weigh = [&](const std::vector<double>& values, const stats::Shift& shift, double share,
                         bool adjusted) {
    const bool rose = shift.value > 0;
    const double p_value = p_value_of_rise(rose ? values : negated(values), split,
                                           rose ? shift : -shift, threshold, overlap);
    Evidence& evidence = rose ? change.slower : change.faster;
    if (p_value / share < evidence.p_value) evidence = {p_value / share, adjusted};
  };
  if (logs.probes.empty() || timings.size() < fewest_to_adjust) {
    weigh(logs.times, change.raw, 1, false);
    return change;
  }
  weigh(logs.times, change.raw, raw_share, false);

  // Look again: among the raw times, a stray launch may have passed for a state of the machine.
  const std::vector<size_t> strays = stats::find_strays(logs.times, split, logs.probes);
  logs.remove(strays, split);
  change.strays += strays.size();
  change.adjusted = stats::estimate_shift(logs.times, split, logs.probes);
  weigh(stats::without_covariates(logs.times, split, logs.probes), *change.adjusted, 1 - raw_share,
        true);
  return change;
}

std::vector<Result> machine_states(const Dataset& dataset) {
  std::vector<Result> states(dataset.launches().size());
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    std::vector<std::vector<double>> by_launch(states.size());
    for (const Track& point : dataset.tracks()) {
      for (const Result& timing : point.timings) {
        if (timing.probes[probe] > 0) by_launch[timing.launch].push_back(timing.probes[probe]);
      }
    }
    for (size_t i = 0; i < states.size(); ++i) {
      states[i].launch = i;
      if (!by_launch[i].empty()) states[i].probes[probe] = stats::median(std::move(by_launch[i]));
    }
  }
  return states;
}

std::vector<ProbeShift> moved_probes(std::span<const Result> before,
                                     std::span<const Result> after) {
  std::vector<ProbeShift> shifts;
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    const std::vector<double> first = probe_readings(before, probe),
                              second = probe_readings(after, probe);
    // The cache-line probe stops when two ranks are bound to one core.
    const bool one_sided = first.empty() != second.empty();
    if (one_sided || (!first.empty() && moved(first, second))) {
      shifts.push_back({probe_names[probe], first.empty() ? 0 : stats::median(first),
                        second.empty() ? 0 : stats::median(second)});
    }
  }
  return shifts;
}

}  // namespace mpibench::analysis
