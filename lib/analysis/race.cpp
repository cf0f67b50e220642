#include "analysis/race.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "analysis/advice/losses.hpp"
#include "stats/significance.hpp"
#include "stats/welch.hpp"

namespace mpibench::analysis {
namespace {

using compare::Comparison;
using compare::Finding;
using compare::Verdict;
/// One row's log time over the baseline's, in each set that has it on both sides.
using Changes = std::map<size_t, double>;

/// A race with follow-ups may end at two early looks, and each gets this part of the false alarms.
constexpr double early_share = 0.1;

std::vector<double> figures_of(const Changes& changes) {
  std::vector<double> values;
  values.reserve(changes.size());
  for (const auto& entry : changes) values.push_back(entry.second);
  return values;
}

/// Every second set mirrors the turns of the one before. On some machines the order decides which
/// side gets the faster memory, and then a pair of sets varies far less than its two halves do.
stats::Shift shift_of(const Changes& changes) {
  constexpr size_t fewest_pairs = 4;
  constexpr double clearly_more = 10;  // by chance, in one row of 75
  std::vector<double> means;
  double within = 0;
  for (const auto& [set, change] : changes) {
    if (set % 2 != 0 || !changes.contains(set + 1)) continue;
    means.push_back((change + changes.at(set + 1)) / 2);
    within += std::pow(change - means.back(), 2);
  }
  if (means.size() >= fewest_pairs) {
    const stats::Shift paired = stats::mean_with_error(means);
    const auto pairs = static_cast<double>(means.size());
    if (within / pairs > clearly_more * pairs * std::pow(paired.standard_error, 2)) return paired;
  }
  return stats::trimmed_mean(figures_of(changes));
}

/// A row's median in each turn of each set. A point that took no turns has its one median.
std::map<size_t, std::vector<double>> turns_of(const SideResults& side,
                                               const results::RowKey& key) {
  std::map<size_t, std::vector<double>> by_set;
  const Track* track = side.dataset.find(key);
  if (track == nullptr) return by_set;
  std::map<std::string_view, double> medians;
  for (const Result& result : track->timings)
    medians[side.dataset.launches()[result.launch].run_id] = result.median_us;
  const std::string label = key.label();
  for (size_t set = 0; set < side.sets.size(); ++set) {
    const auto& [run_id, turns] = side.sets[set];
    if (!medians.contains(run_id)) continue;
    const auto found = turns.find(label);
    by_set[set] = found == turns.end() || found->second.empty() ? std::vector{medians[run_id]}
                                                                : found->second;
  }
  for (size_t set = side.sets.size(); const results::Turns& turns : side.follow_ups) {
    if (const auto found = turns.find(label); found != turns.end() && !found->second.empty())
      by_set[set] = found->second;
    ++set;
  }
  return by_set;
}

Changes changes_of(const SideResults& side, const SideResults& baseline,
                   const results::RowKey& key) {
  const auto before = turns_of(baseline, key);
  Changes changes;
  for (const auto& [set, turns] : turns_of(side, key)) {
    if (before.contains(set)) changes[set] = change_in_turns(turns, before.at(set));
  }
  return changes;
}

void give_verdicts(std::vector<Finding>& points, const std::vector<stats::Shift>& shifts,
                   const Criteria& criteria) {
  std::vector<double> slower, faster;
  const double least = std::log1p(criteria.threshold);
  for (const stats::Shift& shift : shifts) {
    slower.push_back(shift.degrees_of_freedom > 0 && shift.value > least ? shift.p_value() : 1);
    faster.push_back(shift.degrees_of_freedom > 0 && shift.value < -least ? (-shift).p_value() : 1);
  }
  slower = stats::holm(slower);
  faster = stats::holm(faster);
  for (size_t i = 0; i < points.size(); ++i) {
    Finding& point = points[i];
    if (point.candidate_launches < fewest_sets) continue;
    point.p_value = std::min(slower[i], faster[i]);
    if (compare::within(point.figure, criteria.threshold)) point.verdict = Verdict::unchanged;
    if (faster[i] <= criteria.false_alarms) point.verdict = Verdict::improved;
    if (slower[i] <= criteria.false_alarms) point.verdict = Verdict::regressed;
  }
}

/// `compare` tolerates wrong data in a stored baseline. In a race it is fresh, so it fails.
void fail_on_wrong_data(Comparison& comparison, const SideResults& baseline) {
  using compare::Gap;
  std::vector<Gap>& gaps = comparison.gaps;
  for (const Track& track : baseline.dataset.tracks()) {
    if (track.status != results::Status::invalid) continue;
    std::erase_if(gaps, [&](const Gap& gap) {
      return gap.key == track.key && gap.kind != Gap::Kind::invalid;
    });
    if (std::ranges::count(gaps, track.key, &Gap::key) == 0)
      gaps.push_back({track.key, Gap::Kind::invalid, baseline.name + ": " + track.note});
  }
  for (Gap& gap : gaps) gap.fails_gate = gap.fails_gate || gap.kind == Gap::Kind::invalid;
  std::stable_partition(gaps.begin(), gaps.end(), [](const Gap& gap) { return gap.fails_gate; });
}

/// `share` is this side's part of the false alarms.
Race::Candidate judge_candidate(const SideResults& side, const SideResults& baseline,
                                const Criteria& criteria, double share) {
  std::vector<double> sums(side.sets.size());
  int whole_rows = 0;
  if (!side.follow_ups.empty()) share *= 1 - 2 * early_share;
  const compare::Judge as_paired = [&](const std::vector<compare::Pair>& pairs,
                                       Comparison& comparison) {
    std::vector<stats::Shift> shifts;
    for (const compare::Pair& pair : pairs) {
      const Changes changes = changes_of(side, baseline, pair.key);
      if (changes.empty()) continue;
      const Figure figure = figure_of(shifts.emplace_back(shift_of(changes)));
      comparison.points.push_back({.key = pair.key,
                                   .baseline_launches = changes.size(),
                                   .candidate_launches = changes.size(),
                                   .baseline_us = median_time(pair.baseline()),
                                   .candidate_us = median_time(pair.candidate()),
                                   .figure = figure,
                                   .raw = figure,
                                   .asked_bytes = pair.asked_bytes});
      const Changes whole_sets(changes.begin(), changes.lower_bound(sums.size()));
      if (whole_sets.size() < sums.size()) continue;
      for (const auto& [set, change] : whole_sets) sums[set] += change;
      ++whole_rows;
    }
    give_verdicts(comparison.points, shifts, {criteria.threshold, criteria.false_alarms * share});
    comparison.launches_needed = fewest_sets;
    comparison.paired = true;
  };
  Race::Candidate candidate{side.name,
                            compare_by(as_paired, baseline.dataset, side.dataset, criteria)};
  fail_on_wrong_data(candidate.comparison, baseline);
  const auto has_changed = [](const results::Difference& difference) {
    return difference.setting != "warnings" &&
           (difference.before.size() > 1 || difference.after.size() > 1);
  };
  if (side.was_resumed && std::ranges::any_of(candidate.comparison.differences, has_changed))
    candidate.comparison.doubt = compare::Doubt::side_changed;
  if (side.sets_lacking > 0) candidate.comparison.doubt = compare::Doubt::cut_short;
  doubt_idle_settings(candidate.comparison);
  for (double& sum : sums) sum /= std::max(whole_rows, 1);
  if (whole_rows > 0) candidate.overall = figure_of(stats::trimmed_mean(sums));
  return candidate;
}

/// Each side's time over that of the fastest, at one row. The baseline wins ties, so only the sides
/// that `improved` it can do better there.
Losses::Size losses_at(const std::vector<SideResults>& sides, const results::RowKey& key,
                       const std::set<std::string>& improved) {
  const auto shift = [&](const SideResults& side,
                         const SideResults& other) -> std::optional<stats::Shift> {
    const Changes changes = changes_of(side, other, key);
    return changes.size() < 2 ? std::nullopt : std::optional(shift_of(changes));
  };
  std::vector<const SideResults*> sound;
  for (const SideResults& side : sides) {
    const Track* track = side.dataset.find(key);
    if (track != nullptr && track->timings.size() > 1 && track->status != results::Status::invalid)
      sound.push_back(&side);
  }
  Losses::Size size{key.bytes};
  if (sound.empty()) return size;
  const auto may_win = [&](const SideResults* side) {
    return sound.front() != &sides.front() || improved.contains(side->name);
  };
  const SideResults* best = sound.front();
  for (const SideResults* side : sound) {
    if (may_win(side) && shift(*side, *best).value_or(stats::Shift{}).value < 0) best = side;
  }
  for (const SideResults* side : sound) {
    if (const auto loss = shift(*side, *best)) {
      const stats::Estimate logs = loss->interval();
      size.by_method[side->name] = {std::exp(logs.value), std::exp(logs.low), std::exp(logs.high)};
    }
  }
  const auto baseline = size.by_method.find(sides.front().name);
  for (auto& [name, loss] : size.by_method) {
    if (baseline == size.by_method.end() || improved.contains(name)) continue;
    loss.value = std::max(loss.value, baseline->second.value);
    loss.low = std::max(loss.low, baseline->second.low);
  }
  return size;
}

std::vector<Race::Choice> choices_of(const std::vector<SideResults>& sides, const Race& race) {
  std::map<results::RowKey, std::set<std::string>> improved_by;
  for (const Race::Candidate& candidate : race.candidates) {
    for (const Finding& point : candidate.comparison.points) {
      if (point.verdict == Verdict::improved) improved_by[point.key].insert(candidate.side);
    }
  }
  std::map<results::RowKey, std::set<std::int64_t>> sizes;  // under keys without a size
  Methods names;
  for (const SideResults& side : sides) {
    names.push_back(side.name);
    for (const Track& track : side.dataset.tracks()) {
      results::RowKey key = track.key;
      const std::int64_t bytes = std::exchange(key.bytes, 0);
      sizes[key].insert(bytes);
    }
  }
  std::vector<Race::Choice> choices;
  for (const auto& [method, all] : sizes) {
    Losses losses{names};
    for (results::RowKey key = method; const std::int64_t bytes : all) {
      key.bytes = bytes;
      if (Losses::Size size = losses_at(sides, key, improved_by[key]); !size.by_method.empty())
        losses.sizes.push_back(std::move(size));
    }
    if (!losses.sizes.empty())
      choices.push_back({method, split_by_winner(losses, 1 + race.criteria.threshold)});
  }
  return choices;
}

}  // namespace

double change_in_turns(const std::vector<double>& side, const std::vector<double>& baseline) {
  std::vector<double> logs(std::min(side.size(), baseline.size()));
  for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(side[i] / baseline[i]);
  return stats::median(std::move(logs));
}

ExitCode Race::exit_code() const {
  ExitCode code = ExitCode::ok;
  for (const Candidate& candidate : candidates) {
    const ExitCode own = candidate.comparison.exit_code();
    if (own == ExitCode::gate_failed || code == ExitCode::ok) code = own;
  }
  return code;
}

std::vector<results::RowKey> open_rows(const Race& race) {
  constexpr size_t most_rows = 6;
  const Criteria& criteria = race.criteria;
  // A launch may keep one of a few speeds, some percent apart, and ten sets may then agree by
  // chance.
  constexpr double beyond_chance = 0.05;
  const auto is_certain = [&](const Finding& point) {
    return point.verdict == Verdict::regressed &&
           point.p_value <= criteria.false_alarms * early_share && point.figure.low > beyond_chance;
  };
  std::multimap<double, results::RowKey, std::greater<>> by_clearness;
  for (const Race::Candidate& candidate : race.candidates) {
    if (std::ranges::any_of(candidate.comparison.points, is_certain)) continue;
    for (const Finding& point : candidate.comparison.points) {
      const Figure& figure = point.figure;
      if (figure.change > criteria.threshold / 2 && figure.high > criteria.threshold &&
          figure.low > -figure.change / 2)
        by_clearness.emplace(*figure.low / figure.change, point.key);
    }
  }
  std::vector<results::RowKey> rows;
  for (const auto& entry : by_clearness) {
    if (rows.size() < most_rows) rows.push_back(entry.second);
  }
  return rows;
}

Race judge_race(const std::vector<SideResults>& sides, const Criteria& criteria) {
  Race race{criteria, sides[0].name, sides[0].sets.size(), sides[0].follow_ups.size(),
            sides[0].sets_lacking};
  for (const SideResults& side : std::span(sides).subspan(1)) {
    race.candidates.push_back(
        judge_candidate(side, sides[0], criteria, 1 / static_cast<double>(sides.size() - 1)));
  }
  if (race.sets >= fewest_sets) race.choices = choices_of(sides, race);
  return race;
}

}  // namespace mpibench::analysis
