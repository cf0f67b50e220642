#include "analysis/history/standing.hpp"

#include <algorithm>
#include <map>

namespace mpibench::analysis::history {
namespace {

/// For each point, the sum of its changes as a ratio less one.
std::vector<double> net_changes_of(const History& history, bool with_machine) {
  std::vector<double> changes(history.dataset.tracks().size());
  for (const auto* events : {&history.events, &history.drifts}) {
    for (const Event& event : *events) {
      for (const Step& step : event.steps) {
        if (with_machine || !step.with_machine)
          changes[step.point] = (1 + changes[step.point]) * (1 + step.figure.change) - 1;
      }
    }
  }
  return changes;
}

/// Whether the point's latest time is above the level before its first change. The machine may have
/// returned from another state too lately for a step to show it.
bool is_still_slow(const History& history, size_t point) {
  const Step* first = nullptr;
  for (const auto* events : {&history.events, &history.drifts}) {
    for (const Event& event : *events) {
      const auto own = std::ranges::find(event.steps, point, &Step::point);
      if (own != event.steps.end() && (first == nullptr || own->launch < first->launch))
        first = &*own;
    }
  }
  const auto times = history.observations.medians(history.dataset.tracks()[point].timings);
  return first != nullptr &&
         times.back().median_us > first->before_us * (1 + history.criteria.threshold);
}

ExitCode exit_code_of(const LatestStanding& standing, const Criteria& criteria) {
  if (!standing.slower.empty() || !standing.broken.empty()) return ExitCode::gate_failed;
  if (!criteria.allow_lost && !standing.skipped.empty()) return ExitCode::gate_failed;
  if (!criteria.allow_lost && !standing.missing.empty()) return ExitCode::undecided;
  const size_t current = standing.timed - standing.skipped.size() - standing.missing.size();
  const bool decided = standing.slower_with_machine.empty() && 2 * standing.covered > current;
  return decided ? ExitCode::ok : ExitCode::undecided;
}

}  // namespace

LatestStanding standing_of(const History& history) {
  const std::vector<Track>& points = history.dataset.tracks();
  const size_t latest = history.observations.first_launch(history.observations.size() - 1);
  const auto is_timed_now = [&](size_t i) {
    return !points[i].timings.empty() && points[i].timings.back().launch >= latest;
  };
  // A point has a series for each thread level. Its misses are all in the first.
  std::map<results::RowKey, std::vector<size_t>> series_by_key;
  for (size_t i = 0; i < points.size(); ++i) series_by_key[points[i].key].push_back(i);

  LatestStanding standing{net_changes_of(history, true)};
  const std::vector<double> unexplained = net_changes_of(history, false);
  for (const auto& [key, series] : series_by_key) {
    const Track& first = points[series.front()];
    const auto is_now = [&](results::Status status) {
      return std::ranges::any_of(first.misses, [&](const Result& miss) {
        return miss.launch >= latest && miss.status == status;
      });
    };
    using enum results::Status;
    const bool is_broken = is_now(invalid) || (is_now(failed) && !first.timings.empty());
    if (is_broken) standing.broken.push_back(series.front());
    if (first.refined || first.timings.empty()) continue;
    ++standing.timed;
    const auto current = std::ranges::find_if(series, is_timed_now);
    if (current == series.end()) {
      if (!is_broken)
        (is_now(skipped) ? standing.skipped : standing.missing).push_back(series.front());
      continue;
    }
    if (history.searched[*current]) ++standing.covered;
    const double threshold = history.criteria.threshold;
    if (standing.net_changes[*current] <= threshold) continue;
    if (unexplained[*current] > threshold) {
      standing.slower.push_back(*current);
    } else if (is_still_slow(history, *current)) {
      standing.slower_with_machine.push_back(*current);
    }
  }
  standing.exit_code = exit_code_of(standing, history.criteria);
  return standing;
}

}  // namespace mpibench::analysis::history
