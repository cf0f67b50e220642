#include "analysis/history/drift_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "analysis/history/step_search.hpp"
#include "analysis/machine_state.hpp"
#include "stats/ramp.hpp"
#include "stats/significance.hpp"
#include "stats/steps.hpp"

namespace mpibench::analysis::history {
namespace {

/// Anything shorter is a step.
constexpr size_t shortest_drift = 10;
/// Misfits in units of the noise's variance: what a further step has to save, and by how much a
/// drift has to fit better than one step.
constexpr double cost_of_step = 10, clearly_better = 8;

struct Drift {
  /// Its places count from the start of the series.
  stats::Ramp ramp;
  /// The logarithm of the time before it.
  double start = 0;
  /// The stretch in which it was found.
  size_t begin = 0, end = 0;
  /// Whether it was found at equal probes, or only in the raw times of a series that has probes.
  bool is_adjusted = false, is_only_raw = false;
};

size_t middle_of(const stats::Ramp& ramp) { return (ramp.first + ramp.last + 1) / 2; }

size_t place_of(std::span<const Result> timings, size_t launch) {
  return std::ranges::lower_bound(timings, launch, {}, &Result::launch) - timings.begin();
}

/// The drift in a stretch of log times, if it explains them as well as the steps at `places` do.
std::optional<Drift> drift_in(std::span<const double> values, std::span<const size_t> places,
                              size_t launches, const Criteria& criteria, InDoubt in_doubt) {
  const std::optional<stats::Ramp> ramp = stats::best_ramp(values, shortest_drift);
  if (!ramp || std::abs(ramp->rise.value) <= std::log1p(criteria.threshold)) return {};
  const double variance = ramp->misfit / ramp->rise.degrees_of_freedom;
  const double one_step = stats::misfit_of_steps(values, std::array{stats::best_step(values, 1)});
  const double lead = in_doubt == InDoubt::step ? clearly_better : -clearly_better;
  if (ramp->misfit + lead * variance > one_step) return {};
  if (places.size() > 1 &&
      ramp->misfit > stats::misfit_of_steps(values, places) +
                         cost_of_step * variance * static_cast<double>(places.size() - 1))
    return {};

  const bool rose = ramp->rise.value > 0;
  std::vector<double> rising(values.size()), residuals(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    residuals[i] = values[i] - ramp->rise.value * ramp->share_at(i);
    rising[i] = rose ? values[i] : -values[i];
  }
  const double start = stats::mean(residuals);
  for (double& residual : residuals) residual -= start;
  // The search could have chosen any two launches, and either direction.
  const auto choices = static_cast<double>(launches * launches);
  if (!exceeds_wandering(ramp->rise, residuals, criteria.threshold,
                         criteria.false_alarms / choices))
    return {};
  const double halfway = (start + ramp->rise.value / 2) * (rose ? 1 : -1);
  const double overlap = stats::separation_p_value(rising, middle_of(*ramp), halfway);
  if (overlap > 0.05 / static_cast<double>(launches)) return {};
  return Drift{*ramp, start};
}

/// Tries each stretch between two steps, those that hold the most steps first.
std::optional<Drift> widest_drift(std::span<const double> logs, const std::vector<size_t>& places,
                                  const Criteria& criteria, InDoubt in_doubt) {
  const std::vector<double> values = stats::with_spikes_cut(logs);
  for (size_t count = places.size() + 1; count-- > 0;) {
    for (size_t first = 0; first + count <= places.size(); ++first) {
      const size_t begin = first == 0 ? 0 : places[first - 1];
      const size_t end = first + count == places.size() ? values.size() : places[first + count];
      std::vector<size_t> inside(count);
      for (size_t i = 0; i < count; ++i) inside[i] = places[first + i] - begin;
      auto drift = drift_in(std::span(values).subspan(begin, end - begin), inside, values.size(),
                            criteria, in_doubt);
      if (!drift) continue;
      drift->ramp.first += begin;
      drift->ramp.last += begin;
      std::tie(drift->begin, drift->end) = std::pair(begin, end);
      return drift;
    }
  }
  return {};
}

/// Steadied times take the probes' slopes as known. This test allows for their error.
bool holds_at_equal_probes(const Drift& drift, std::span<const Result> timings,
                           const Criteria& criteria) {
  const Change change = measure_change(timings.subspan(drift.begin, drift.end - drift.begin),
                                       middle_of(drift.ramp) - drift.begin, 0, 1);
  const stats::Shift shift = drift.ramp.rise.value > 0 ? change.best() : -change.best();
  return shift.p_value() <= criteria.false_alarms;
}

/// Looks at equal probes first. A drift that only the raw times show may be the machine's own.
std::optional<Drift> next_drift(std::span<const Result> timings, const std::vector<Step>& steps,
                                const Criteria& criteria, InDoubt in_doubt) {
  std::vector<size_t> places(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) places[i] = place_of(timings, steps[i].launch);
  const LogTimes logs(timings);
  const std::vector<double> steadied = stats::steadied(logs.times, logs.probes);
  std::optional<Drift> drift = widest_drift(steadied, places, criteria, in_doubt);
  if (steadied == logs.times) return drift;
  if (drift && holds_at_equal_probes(*drift, timings, criteria)) {
    drift->is_adjusted = true;
    return drift;
  }
  // The times of a machine that jumps between states lie on no line.
  if (!jumps_of_state(timings).empty()) return {};
  drift = widest_drift(logs.times, places, criteria, in_doubt);
  if (drift) drift->is_only_raw = true;
  return drift;
}

Step as_step(const Drift& drift, std::span<const Result> timings) {
  const stats::Ramp& ramp = drift.ramp;
  return {.launch = timings[middle_of(ramp)].launch,
          .earliest = timings[ramp.first].launch,
          .latest = timings[ramp.last].launch,
          .before_us = std::exp(drift.start),
          .after_us = std::exp(drift.start + ramp.rise.value),
          .figure = figure_of(ramp.rise),
          .is_adjusted = drift.is_adjusted,
          .with_machine = machine_may_explain(timings, middle_of(ramp))};
}

}  // namespace

Changes find_changes(std::span<const Result> timings, const Criteria& criteria, InDoubt in_doubt) {
  constexpr size_t most_drifts = 20;
  // Each drift is taken out of the times, so that it adds nothing to the steps beside it.
  std::vector<Result> rest(timings.begin(), timings.end());
  const auto put_back = [&](Step& step, size_t launch) {
    const size_t at = place_of(rest, launch);
    step.before_us *= timings[at].median_us / rest[at].median_us;
    step.after_us *= timings[at].median_us / rest[at].median_us;
  };
  Changes changes{find_steps(rest, criteria, Wandering::ignored)};
  std::optional<Drift> found;
  while (changes.drifts.size() < most_drifts &&
         (found = next_drift(rest, changes.steps, criteria, in_doubt))) {
    Step& drift = changes.drifts.emplace_back(as_step(*found, rest));
    put_back(drift, drift.earliest);
    // Taken out of the times but not of the probes, it would come back with the other sign.
    if (found->is_only_raw) break;
    const stats::Ramp& ramp = found->ramp;
    for (size_t i = 0; i < rest.size(); ++i)
      rest[i].median_us /= std::exp(ramp.rise.value * ramp.share_at(i));
    changes.steps = find_steps(rest, criteria, Wandering::ignored);
  }
  if (!changes.steps.empty()) changes.steps = find_steps(rest, criteria, Wandering::allowed_for);
  if (found && found->is_only_raw) {
    const bool with_machine = changes.drifts.back().with_machine;
    std::erase_if(changes.steps, [&](const Step& step) {
      const size_t at = place_of(rest, step.launch);
      return found->begin < at && at < found->end && !(with_machine && step.is_adjusted);
    });
  }
  for (Step& step : changes.steps) put_back(step, step.launch);
  std::ranges::sort(changes.drifts, {}, &Step::launch);
  return changes;
}

}  // namespace mpibench::analysis::history
