#include "analysis/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/compare/gaps.hpp"
#include "analysis/point_labels.hpp"
#include "stats/significance.hpp"
#include "support/text.hpp"

namespace mpibench::analysis::compare {
namespace {

/// The t-test can be trusted with this many a side, however many points there are.
constexpr size_t always_enough = 10;

struct Pair {
  const PointTimings* baseline;
  const PointTimings* candidate;
};

/// Enough launches are those with which a rank test, which assumes nothing, could raise an alarm.
bool enough_launches(size_t first, size_t second, size_t points, const Criteria& criteria) {
  if (std::max(first, second) >= launches_against_one) return true;
  if (std::min(first, second) >= always_enough) return true;
  return stats::least_rank_p_value(first, second) * static_cast<double>(points) <=
         criteria.false_alarms;
}

/// A launch given on both sides counts for the side with fewer, as when tonight's file lies in the
/// baseline's folder. Returns how many there were.
size_t separate(Timings& baseline, Timings& candidate) {
  std::set<std::string> shared;
  for (const Launch& launch : candidate.launches()) {
    if (baseline.has_launch(launch.run_id)) shared.insert(launch.run_id);
  }
  Timings& larger =
      baseline.launches().size() >= candidate.launches().size() ? baseline : candidate;
  if (!shared.empty() && shared.size() < larger.launches().size()) larger.remove(shared);
  return shared.size();
}

Side side_of(const Timings& timings) {
  Side side{timings.launches().size()};
  std::set<std::string> seen{""};
  for (const Launch& launch : timings.launches()) {
    if (seen.insert(launch.tags).second) side.tags.push_back(launch.tags);
  }
  return side;
}

void require_common_point(const Timings& baseline, const Timings& candidate) {
  const auto in_baseline = [&](const PointTimings& point) { return baseline.find(point.key); };
  if (std::ranges::any_of(candidate.points(), in_baseline)) return;
  throw InputError(fmt::format(
      "the sides have no points in common: the baseline starts with {}, the candidate with {}",
      full_label(baseline.points().front().key), full_label(candidate.points().front().key)));
}

std::vector<Pair> timed_pairs(const Timings& baseline, const Timings& candidate) {
  std::vector<Pair> pairs;
  for (const PointTimings& point : candidate.points()) {
    const PointTimings* before = baseline.find(point.key);
    if (before == nullptr || before->timings.empty() || point.timings.empty()) continue;
    // Each launch refines other sizes, and only those that most of them chose make a sample.
    const auto rare = [](const PointTimings& timed, const Timings& side) {
      return timed.refined && 2 * timed.timings.size() <= side.launches().size();
    };
    if (!rare(*before, baseline) && !rare(point, candidate)) pairs.push_back({before, &point});
  }
  return pairs;
}

Change change_of(const Pair& pair, const Criteria& criteria) {
  std::vector<Timing> both = pair.baseline->timings;
  both.insert(both.end(), pair.candidate->timings.begin(), pair.candidate->timings.end());
  const size_t split = pair.baseline->timings.size();
  return measure_change(both, split, criteria.threshold, usual_overlap(split, both.size() - split));
}

Point point_of(const Pair& pair, const Change& change) {
  Point point{.key = pair.candidate->key,
              .baseline_launches = pair.baseline->timings.size(),
              .candidate_launches = pair.candidate->timings.size(),
              .baseline_us = median_time(pair.baseline->timings),
              .candidate_us = median_time(pair.candidate->timings),
              .raw = figure_of(change.raw)};
  if (change.adjusted) point.adjusted = figure_of(*change.adjusted);
  point.figure = point.adjusted.value_or(point.raw);
  return point;
}

bool within(const Figure& figure, double threshold) {
  return figure.low > 1 / (1 + threshold) - 1 && figure.high <= threshold;
}

/// `slower` and `faster` are corrected for the number of points.
void judge(Point& point, const Evidence& slower, const Evidence& faster,
           const Comparison& comparison) {
  const Criteria& criteria = comparison.criteria;
  point.p_value = std::min(slower.p_value, faster.p_value);
  if (point.p_value <= criteria.false_alarms) {
    const bool regressed = slower.p_value <= criteria.false_alarms;
    point.verdict = regressed ? Verdict::regressed : Verdict::improved;
    point.p_value = (regressed ? slower : faster).p_value;
    if (!(regressed ? slower : faster).adjusted) point.figure = point.raw;
  } else if (within(point.figure, criteria.threshold) &&
             (comparison.moved_probes.empty() || within(point.raw, criteria.threshold))) {
    point.verdict = Verdict::unchanged;
  }
}

void correct_for_their_number(std::vector<Evidence>& evidence) {
  std::vector<double> p_values(evidence.size());
  std::ranges::transform(evidence, p_values.begin(), &Evidence::p_value);
  p_values = stats::holm(p_values);
  for (size_t i = 0; i < evidence.size(); ++i) evidence[i].p_value = p_values[i];
}

/// Fills in the points, and returns how many had enough launches for a verdict.
size_t compare_points(const std::vector<Pair>& pairs, Comparison& comparison) {
  std::vector<size_t> tested;
  std::vector<Evidence> slower, faster;
  comparison.points.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    const Change change = change_of(pair, comparison.criteria);
    const Point& point = comparison.points.emplace_back(point_of(pair, change));
    if (enough_launches(point.baseline_launches, point.candidate_launches, pairs.size(),
                        comparison.criteria)) {
      tested.push_back(comparison.points.size() - 1);
      slower.push_back(change.slower);
      faster.push_back(change.faster);
    }
  }
  correct_for_their_number(slower);
  correct_for_their_number(faster);
  for (size_t i = 0; i < tested.size(); ++i) {
    judge(comparison.points[tested[i]], slower[i], faster[i], comparison);
  }
  std::ranges::sort(comparison.points, [](const Point& a, const Point& b) {
    return std::tie(a.verdict, b.figure.change, a.key) < std::tie(b.verdict, a.figure.change, b.key);
  });
  return tested.size();
}

Doubt doubt_about(const Comparison& comparison, size_t tested) {
  const size_t shared = comparison.shared_launches;
  if (comparison.points.empty()) return Doubt::nothing_timed;
  if (2 * tested <= comparison.points.size()) return Doubt::too_few_launches;
  if (shared == comparison.baseline.launches && shared == comparison.candidate.launches) {
    return Doubt::same_launches;
  }
  return Doubt::none;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"regressed", "improved", "inconclusive", "unchanged"};
  return names[static_cast<size_t>(verdict)];
}

size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(points, verdict, &Point::verdict);
}

ExitCode Comparison::exit_code() const {
  if (count(Verdict::regressed) > 0 || std::ranges::any_of(gaps, &Gap::fails_gate)) {
    return ExitCode::gate_failed;
  }
  return doubt == Doubt::none ? ExitCode::ok : ExitCode::undecided;
}

Comparison compare(Timings baseline, Timings candidate, const Criteria& criteria) {
  require_common_point(baseline, candidate);
  Comparison comparison{.criteria = criteria, .shared_launches = separate(baseline, candidate)};
  comparison.baseline = side_of(baseline);
  comparison.candidate = side_of(candidate);
  comparison.differences = differences_between(baseline.launches(), candidate.launches());
  comparison.moved_probes = moved_probes(machine_states(baseline), machine_states(candidate));
  comparison.gaps = find_gaps(baseline, candidate);

  const std::vector<Pair> pairs = timed_pairs(baseline, candidate);
  size_t& needed = comparison.launches_needed = 1;
  while (!enough_launches(needed, needed, pairs.size(), criteria)) ++needed;
  comparison.doubt = doubt_about(comparison, compare_points(pairs, comparison));
  return comparison;
}

}  // namespace mpibench::analysis::compare
