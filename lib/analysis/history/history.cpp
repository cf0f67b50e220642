#include "analysis/history/history.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "analysis/history/step_search.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::analysis::history {
namespace {

bool can_be_searched(const Track& point) { return point.timings.size() >= fewest_launches; }

/// Takes out the steps at the launch that most of them name, and all others that may lie there.
Event take_event(std::vector<Step>& steps) {
  std::map<size_t, size_t> votes;
  for (const Step& step : steps) ++votes[step.launch];
  const size_t launch =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;

  Event event{launch, 0, std::numeric_limits<size_t>::max()};
  std::set<size_t> points;
  std::vector<Step> others;
  for (const Step& step : steps) {
    if (step.earliest <= launch && launch <= step.latest && points.insert(step.point).second) {
      event.earliest = std::max(event.earliest, step.earliest);
      event.latest = std::min(event.latest, step.latest);
      event.steps.push_back(step);
    } else {
      others.push_back(step);
    }
  }
  steps = std::move(others);
  std::ranges::stable_sort(event.steps, {}, [](const Step& step) { return -step.figure.change; });
  return event;
}

/// Adds what else changed at each event: settings, and the probes since the event before.
void explain(std::vector<Event>& events, const Dataset& dataset) {
  const std::span launches(dataset.launches());
  const std::vector<Result> states = machine_states(dataset);
  for (size_t i = 0; i < events.size(); ++i) {
    const size_t at = events[i].launch;
    const size_t begin = i == 0 ? 0 : std::min(events[i - 1].launch, at - 1);
    const size_t end =
        i + 1 == events.size() ? states.size() : std::max(events[i + 1].launch, at + 1);
    events[i].differences =
        differences_between(launches.subspan(at - 1, 1), launches.subspan(at, 1));
    events[i].moved_probes = moved_probes(std::span(states).subspan(begin, at - begin),
                                          std::span(states).subspan(at, end - at));
  }
}

std::vector<Fault> faults_in(const std::vector<Track>& points) {
  std::vector<Fault> faults;
  for (const results::Status status : {results::Status::invalid, results::Status::failed}) {
    for (size_t i = 0; i < points.size(); ++i) {
      Fault fault{i, status};
      for (const Result& miss : points[i].misses) {
        if (miss.status != status) continue;
        if (fault.launches++ == 0) fault.first_launch = miss.launch;
        fault.last_launch = miss.launch;
      }
      if (fault.launches > 0) faults.push_back(fault);
    }
  }
  return faults;
}

}  // namespace

size_t History::searched_points() const {
  return std::ranges::count_if(dataset.tracks(), can_be_searched);
}

History find_history(Dataset dataset, const Criteria& criteria) {
  for (const Launch& launch : dataset.launches()) {
    // The ids of imported launches are in the order of the import, which serves if none has a date.
    const bool imported = !launch.settings.at("tool").empty();
    if (!launch.timestamp.empty() || (imported && dataset.launches().back().timestamp.empty()))
      continue;
    throw InputError("launch " + printable(launch.run_id) + " has no timestamp to order it by" +
                     (imported ? "; import it with --date" : ""));
  }
  History history{criteria, std::move(dataset)};
  history.restarts = history.dataset.split_by_thread_level();
  const auto& points = history.dataset.tracks();
  Criteria share = criteria;
  share.false_alarms /= static_cast<double>(std::max<size_t>(history.searched_points(), 1));

  std::vector<Step> steps;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!can_be_searched(points[i])) continue;
    for (Step& step : find_steps(points[i].timings, share)) {
      step.point = i;
      steps.push_back(step);
    }
  }
  while (!steps.empty()) history.events.push_back(take_event(steps));
  std::ranges::stable_sort(history.events, {}, &Event::launch);
  explain(history.events, history.dataset);
  history.faults = faults_in(points);
  return history;
}

}  // namespace mpibench::analysis::history
