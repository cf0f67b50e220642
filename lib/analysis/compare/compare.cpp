#include "analysis/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/compare/gaps.hpp"
#include "analysis/compare/verdicts.hpp"
#include "results/timestamp.hpp"

namespace mpibench::analysis::compare {
namespace {

/// A launch given on both sides counts for the side with fewer, as when tonight's file lies in the
/// baseline's folder. Returns how many there were.
size_t separate(Dataset& baseline, Dataset& candidate) {
  std::set<std::string> known, shared;
  for (const Launch& launch : baseline.launches()) known.insert(launch.run_id);
  for (const Launch& launch : candidate.launches()) {
    if (known.contains(launch.run_id)) shared.insert(launch.run_id);
  }
  Dataset& larger =
      baseline.launches().size() >= candidate.launches().size() ? baseline : candidate;
  if (!shared.empty() && shared.size() < larger.launches().size()) larger.remove(shared);
  return shared.size();
}

SideSummary side_of(const Dataset& dataset, const Dataset& other) {
  SideSummary side{.launches = dataset.launches().size(), .sessions = Sessions(dataset.launches())};
  std::set<std::string> seen{""};
  for (const Launch& launch : dataset.launches()) {
    if (seen.insert(launch.tags).second) side.tags.push_back(launch.tags);
  }
  side.idle_settings = idle_only_in(dataset.launches(), other.launches());
  return side;
}

/// Whether no launch of one side lies within a session of the other.
bool are_apart(const Dataset& baseline, const Dataset& candidate, const Comparison& comparison) {
  const auto overlap = [](const Dataset& side, const Sessions& sessions, const Dataset& other) {
    const std::vector<Launch>& launches = side.launches();
    return std::ranges::any_of(other.launches(), [&](const Launch& launch) {
      const size_t next = std::ranges::upper_bound(launches, launch.timestamp, results::is_earlier,
                                                   &Launch::timestamp) -
                          launches.begin();
      return next > 0 && next < launches.size() && sessions.of(next - 1) == sessions.of(next);
    });
  };
  return !overlap(baseline, comparison.baseline.sessions, candidate) &&
         !overlap(candidate, comparison.candidate.sessions, baseline);
}

std::vector<ProbeShift> probes_that_moved(const Dataset& baseline, const Dataset& candidate,
                                          const Comparison& comparison) {
  const std::vector<Result> before = machine_states(baseline), after = machine_states(candidate);
  if (!comparison.goes_by_sessions()) return moved_probes(before, after);
  return moved_probes(comparison.baseline.sessions.medians(before),
                      comparison.candidate.sessions.medians(after));
}

void require_common_point(const Dataset& baseline, const Dataset& candidate) {
  const auto in_baseline = [&](const Track& point) { return baseline.find(point.key); };
  if (std::ranges::any_of(candidate.tracks(), in_baseline)) return;
  throw InputError(fmt::format(
      "the sides have no points in common: the baseline starts with {}, the candidate with {}{}",
      baseline.tracks().front().key.label(), candidate.tracks().front().key.label(),
      baseline.launches().front().settings.at("version") ==
              candidate.launches().back().settings.at("version")
          ? ""
          : fmt::format(". They are of different versions, and {}", other_defaults_remedy)));
}

/// A change so large that it must not pass in silence, though it could not be tested.
bool is_untested_change(const Finding& point, const Criteria& criteria) {
  return !point.p_value &&
         std::abs(std::log1p(point.raw.change)) > std::log1p(std::max(0.5, criteria.threshold));
}

bool is_disturbed(std::span<const Result> side) {
  return 2 * std::ranges::count(side, true, &Result::disturbed) >= std::ssize(side);
}

/// Takes back the verdicts that would blame the candidate for the way it was measured.
void withdraw_unfair(const std::vector<Pair>& pairs, ThreadLevels levels, Comparison& comparison) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    Finding& point = comparison.points[i];
    const bool changed = point.verdict < Verdict::inconclusive;
    if (pairs[i].mixes_levels && levels == ThreadLevels::must_agree) {
      comparison.doubt = Doubt::thread_levels;
    } else if (changed &&
               (is_disturbed(pairs[i].baseline()) || is_disturbed(pairs[i].candidate()))) {
      if (comparison.doubt == Doubt::none) comparison.doubt = Doubt::disturbed;
    } else {
      continue;
    }
    point.verdict = Verdict::inconclusive;
  }
}

Doubt doubt_about(const Comparison& comparison) {
  const size_t shared = comparison.shared_launches;
  if (comparison.doubt != Doubt::none) return comparison.doubt;
  if (comparison.points.empty()) return Doubt::nothing_timed;
  if (2 * comparison.tested_points() <= comparison.points.size()) return Doubt::too_few_launches;
  if (shared == comparison.baseline.launches && shared == comparison.candidate.launches) {
    return Doubt::same_launches;
  }
  for (const Gap& gap : comparison.gaps) {
    if (gap.fails_gate && gap.kind == Gap::Kind::missing) return Doubt::missing_points;
  }
  for (const Finding& point : comparison.points) {
    if (is_untested_change(point, comparison.criteria)) return Doubt::untested_change;
  }
  const bool unsettled = std::ranges::any_of(comparison.points, &Finding::rose_with_probes);
  return unsettled ? Doubt::machine_changed : Doubt::none;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"regressed", "improved", "inconclusive", "unchanged"};
  return names[static_cast<size_t>(verdict)];
}

size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(points, verdict, &Finding::verdict);
}

size_t Comparison::tested_points() const {
  return std::ranges::count_if(points,
                               [](const Finding& point) { return point.p_value.has_value(); });
}

ExitCode Comparison::exit_code() const {
  const auto fails = [](const Gap& gap) {
    return gap.fails_gate && gap.kind != Gap::Kind::missing;
  };
  if (count(Verdict::regressed) > 0 || std::ranges::any_of(gaps, fails))
    return ExitCode::gate_failed;
  return doubt == Doubt::none ? ExitCode::ok : ExitCode::undecided;
}

std::pair<const Finding*, const Finding*> Comparison::blind_spots() const {
  std::vector<const Finding*> open;
  for (const Finding& point : points) {
    if (point.verdict != Verdict::regressed && point.figure.high) open.push_back(&point);
  }
  if (open.empty()) return {};
  std::ranges::stable_sort(open, {}, [](const Finding* point) { return point->figure.high; });
  return {open[open.size() / 2], open.back()};
}

Comparison compare(Dataset baseline, Dataset candidate, const Criteria& criteria,
                   ThreadLevels levels) {
  const Judge as_independent = [&](const std::vector<Pair>& pairs, Comparison& comparison) {
    size_t& needed = comparison.launches_needed = 1;
    while (!enough_launches(needed, needed, pairs.size(), criteria)) ++needed;
    comparison.points = judge(pairs, comparison);
    withdraw_unfair(pairs, levels, comparison);
  };
  return compare_by(as_independent, std::move(baseline), std::move(candidate), criteria);
}

void doubt_idle_settings(Comparison& comparison) {
  if (comparison.exit_code() == ExitCode::ok && comparison.count(Verdict::improved) == 0 &&
      !comparison.candidate.idle_settings.empty())
    comparison.doubt = Doubt::idle_settings;
}

Comparison compare_by(const Judge& judge, Dataset baseline, Dataset candidate,
                      const Criteria& criteria) {
  require_common_point(baseline, candidate);
  if (baseline.tools() != candidate.tools()) {
    baseline.go_by_rank_mean();
    candidate.go_by_rank_mean();
  }
  Comparison comparison{.criteria = criteria, .shared_launches = separate(baseline, candidate)};
  comparison.baseline = side_of(baseline, candidate);
  comparison.candidate = side_of(candidate, baseline);
  comparison.apart = are_apart(baseline, candidate, comparison);
  comparison.differences = differences_between(baseline.launches(), candidate.launches());
  comparison.mixed_tools = baseline.tools() != candidate.tools() || baseline.tools().size() > 1;
  // Other tools have no probes, which says nothing of the machine.
  if (!comparison.mixed_tools)
    comparison.moved_probes = probes_that_moved(baseline, candidate, comparison);
  comparison.gaps = find_gaps(baseline, candidate);
  comparison.baseline_points = std::ranges::count_if(baseline.tracks(), [](const Track& point) {
    return !point.refined && !point.timings.empty();
  });

  // Moved, so that their memory is free before the findings take theirs.
  const std::vector<Pair> pairs =
      timed_pairs(Dataset(std::move(baseline)), Dataset(std::move(candidate)));
  comparison.baseline_points += std::ranges::count(pairs, true, &Pair::refined);
  judge(pairs, comparison);
  settle_gaps(pairs, comparison);
  std::ranges::sort(comparison.points, [](const Finding& a, const Finding& b) {
    return std::tie(a.verdict, b.figure.change, a.key) <
           std::tie(b.verdict, a.figure.change, b.key);
  });
  comparison.doubt = doubt_about(comparison);
  return comparison;
}

}  // namespace mpibench::analysis::compare
