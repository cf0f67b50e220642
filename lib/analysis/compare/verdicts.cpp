#include "analysis/compare/verdicts.hpp"

#include <algorithm>
#include <iterator>

#include "stats/significance.hpp"

namespace mpibench::analysis::compare {
namespace {

/// The t-test can be trusted with this many a side, however many points there are.
constexpr size_t always_enough = 10;

/// A side with fewer launches has no average to tame the long tails of real launches. Its p-values
/// count for less, by a factor that brought measured false alarms within their allowance.
constexpr size_t fewest_to_average = 4;
constexpr double long_tail_factor = 4;

/// A probe this far outside the other side's readings shows a state that it never met.
constexpr double new_state_margin = 1.15;

bool is_lopsided(const Pair& pair) {
  return std::min(pair.baseline().size(), pair.candidate().size()) < fewest_to_average;
}

bool meets_new_state(const Pair& pair) {
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    const auto range = [&](std::span<const Result> side) {
      const auto reading = [&](const Result& timing) { return timing.probes[probe]; };
      const auto [low, high] = std::ranges::minmax(side, {}, reading);
      return std::pair(reading(low), reading(high));
    };
    const auto before = range(pair.baseline()), after = range(pair.candidate());
    if (before.first == 0 || after.first == 0) continue;
    if (after.first > before.second * new_state_margin) return true;
    if (before.first > after.second * new_state_margin) return true;
  }
  return false;
}

/// With a time for each session, if the comparison goes by sessions.
Pair observations_of(const Pair& pair, const Comparison& comparison) {
  if (!comparison.goes_by_sessions()) return pair;
  Pair medians{pair.key, comparison.baseline.sessions.medians(pair.baseline())};
  medians.split = medians.timings.size();
  std::ranges::copy(comparison.candidate.sessions.medians(pair.candidate()),
                    std::back_inserter(medians.timings));
  // A point that only a few sessions timed has to go by its launches.
  return 2 * medians.timings.size() > fewest_sessions ? medians : pair;
}

Change change_of(const Pair& pair, const Comparison& comparison) {
  const Pair seen = observations_of(pair, comparison);
  Change change = measure_change(seen.timings, seen.split, comparison.criteria.threshold,
                                 usual_overlap(seen.split, seen.candidate().size()));
  if (is_lopsided(seen)) {
    change.slower.p_value *= long_tail_factor;
    change.faster.p_value *= long_tail_factor;
  }
  return change;
}

/// A point with enough launches for a verdict.
struct Trial {
  size_t index = 0;
  Change own;
  /// Relative to its peers. Without any, it holds no evidence.
  Change relative;
};

/// The p-values for one direction, corrected for the number of points. Half of the false alarms go
/// to a test of all points. The other half go to the few that moved against their peers, which need
/// far less correction. Their own times must still show it: the peers may be the ones that moved.
std::vector<double> corrected(const std::vector<Trial>& trials, Evidence Change::*direction,
                              double false_alarms) {
  std::vector<double> own, relative;
  for (const Trial& trial : trials) {
    own.push_back(2 * (trial.own.*direction).p_value);
    relative.push_back(2 * (trial.relative.*direction).p_value);
  }
  std::vector<double> result = stats::holm(own);
  relative = stats::holm(relative);
  const auto moved = std::ranges::count_if(relative, [&](double p) { return p <= false_alarms; });
  for (size_t i = 0; i < trials.size(); ++i) {
    if (relative[i] > false_alarms) continue;
    result[i] = std::min(result[i], std::max(relative[i], static_cast<double>(moved) * own[i]));
  }
  return result;
}

Finding finding_of(const Pair& pair, const Change& change) {
  Finding point{.key = pair.key,
                .baseline_launches = pair.baseline().size(),
                .candidate_launches = pair.candidate().size(),
                .baseline_us = median_time(pair.baseline()),
                .candidate_us = median_time(pair.candidate()),
                .raw = figure_of(change.raw)};
  if (change.adjusted) point.adjusted = figure_of(*change.adjusted);
  point.figure = point.adjusted.value_or(point.raw);
  point.is_adjusted = point.adjusted.has_value();
  point.strays = change.strays;
  point.asked_bytes = pair.asked_bytes;
  return point;
}

/// Adds a point for each of the peers, and a trial too if they have enough launches.
void add_peers(std::span<const Pair> peers, size_t all_points, const Comparison& comparison,
               std::vector<Finding>& points, std::vector<Trial>& trials) {
  const bool enough = enough_launches(peers[0].baseline().size(), peers[0].candidate().size(),
                                      all_points, comparison.criteria);
  std::vector<Pair> relative;
  if (enough && peers.size() > 1) relative = relative_to_each_other(peers);
  for (size_t i = 0; i < peers.size(); ++i) {
    Trial trial{points.size(), change_of(peers[i], comparison)};
    if (!relative.empty()) trial.relative = change_of(relative[i], comparison);
    points.push_back(finding_of(peers[i], trial.own));
    if (enough) trials.push_back(trial);
  }
}

}  // namespace

bool within(const Figure& figure, double threshold) {
  return figure.low > 1 / (1 + threshold) - 1 && figure.high <= threshold;
}

bool enough_launches(size_t first, size_t second, size_t points, const Criteria& criteria) {
  if (std::max(first, second) >= launches_against_one) return true;
  if (std::min(first, second) >= always_enough) return true;
  // Below that, only where a rank test, which assumes nothing, could raise an alarm too.
  return stats::least_rank_p_value(first, second) * static_cast<double>(points) <=
         criteria.false_alarms;
}

std::vector<Finding> judge(std::span<const Pair> pairs, const Comparison& comparison) {
  const Criteria& criteria = comparison.criteria;
  std::vector<Finding> points;
  points.reserve(pairs.size());
  std::vector<Trial> trials;
  while (points.size() < pairs.size()) {
    add_peers(first_peers(pairs.subspan(points.size())), pairs.size(), comparison, points, trials);
  }
  const std::vector<double> slower = corrected(trials, &Change::slower, criteria.false_alarms);
  const std::vector<double> faster = corrected(trials, &Change::faster, criteria.false_alarms);

  for (size_t i = 0; i < trials.size(); ++i) {
    const Change& change = trials[i].own;
    Finding& point = points[trials[i].index];
    const bool regressed = slower[i] <= criteria.false_alarms;
    point.p_value = regressed ? slower[i] : std::min(slower[i], faster[i]);
    if (point.p_value <= criteria.false_alarms) {
      point.is_adjusted = (regressed ? change.slower : change.faster).adjusted;
      if (!point.is_adjusted) point.figure = point.raw;
      // The probes' slopes say nothing of a state that they were not fitted to.
      const Pair& pair = pairs[trials[i].index];
      if (is_lopsided(observations_of(pair, comparison)) && meets_new_state(pair)) {
        point.rose_with_probes = regressed;
      } else {
        point.verdict = regressed ? Verdict::regressed : Verdict::improved;
      }
    } else if (within(point.figure, criteria.threshold) &&
               (comparison.moved_probes.empty() || within(point.raw, criteria.threshold))) {
      point.verdict = Verdict::unchanged;
    }
  }
  return points;
}

}  // namespace mpibench::analysis::compare
