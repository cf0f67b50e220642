#include "analysis/history/history.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "analysis/history/drift_search.hpp"
#include "analysis/history/standing.hpp"
#include "stats/median.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::analysis::history {
namespace {

// Until `number_by_launches`, the "launches" of steps and events are those of the observations.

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

std::vector<Event> events_of(std::vector<Step> steps) {
  std::vector<Event> events;
  while (!steps.empty()) events.push_back(take_event(steps));
  std::ranges::stable_sort(events, {}, &Event::launch);
  return events;
}

std::vector<Event> drift_events_of(std::vector<Step> drifts) {
  std::vector<Event> events = events_of(std::move(drifts));
  for (Event& event : events) {
    const auto typical = [&](size_t Step::*end) {
      std::vector<double> ends;
      ends.reserve(event.steps.size());
      for (const Step& drift : event.steps) ends.push_back(static_cast<double>(drift.*end));
      return static_cast<size_t>(stats::median(std::move(ends)));
    };
    event.earliest = typical(&Step::earliest);
    event.latest = typical(&Step::latest);
  }
  return events;
}

bool lies_in_a_drift(const Step& step, const std::vector<Event>& drifts) {
  return std::ranges::any_of(drifts, [&](const Event& drift) {
    return drift.earliest <= step.latest && step.earliest <= drift.latest;
  });
}

void search_points(History& history) {
  const std::vector<Track>& points = history.dataset.tracks();
  const auto observed = [&](size_t i) { return history.observations.medians(points[i].timings); };
  for (size_t i = 0; i < points.size(); ++i)
    history.searched.push_back(observed(i).size() >= fewest_launches);
  Criteria share = history.criteria;
  share.false_alarms /= static_cast<double>(std::max<size_t>(history.searched_points(), 1));

  std::vector<Changes> changes(points.size());
  const auto all = [&](std::vector<Step> Changes::*kind) {
    std::vector<Step> steps;
    for (size_t i = 0; i < changes.size(); ++i) {
      for (const Step& step : changes[i].*kind) steps.emplace_back(step).point = i;
    }
    return steps;
  };
  for (size_t i = 0; i < points.size(); ++i) {
    if (history.searched[i]) changes[i] = find_changes(observed(i), share, InDoubt::step);
  }
  // While quiet points show a drift, what looks like a step in a noisy one is likely part of it.
  const std::vector<Event> clear_drifts = drift_events_of(all(&Changes::drifts));
  for (size_t i = 0; i < points.size(); ++i) {
    const auto is_in_doubt = [&](const Step& step) { return lies_in_a_drift(step, clear_drifts); };
    if (std::ranges::any_of(changes[i].steps, is_in_doubt))
      changes[i] = find_changes(observed(i), share, InDoubt::drift);
  }
  history.events = events_of(all(&Changes::steps));
  history.drifts = drift_events_of(all(&Changes::drifts));
}

/// Adds what else changed at each event: settings, and the probes since the event before.
void explain(History& history) {
  const std::vector<Result> all_states =
      history.observations.medians(machine_states(history.dataset));
  const std::span states(all_states);
  const auto differences = [&](size_t before, size_t after) {
    const std::span launches(history.dataset.launches());
    return differences_between(
        launches.subspan(history.observations.first_launch(before + 1) - 1, 1),
        launches.subspan(history.observations.first_launch(after), 1));
  };
  std::vector<Event>& events = history.events;
  for (size_t i = 0; i < events.size(); ++i) {
    const size_t at = events[i].launch;
    const size_t begin = i == 0 ? 0 : std::min(events[i - 1].launch, at - 1);
    const size_t end =
        i + 1 == events.size() ? states.size() : std::max(events[i + 1].launch, at + 1);
    events[i].differences = differences(at - 1, at);
    events[i].moved_probes =
        moved_probes(states.subspan(begin, at - begin), states.subspan(at, end - at));
  }
  for (Event& drift : history.drifts) {
    const size_t third = (drift.latest - drift.earliest) / 3 + 1;
    drift.differences = differences(drift.earliest, drift.latest);
    drift.moved_probes = moved_probes(states.subspan(drift.earliest, third),
                                      states.subspan(drift.latest + 1 - third, third));
  }
}

void number_by_launches(std::vector<Event>& events, const Sessions& observations) {
  const auto renumber = [&](auto& change) {
    for (size_t* place : {&change.launch, &change.earliest, &change.latest})
      *place = observations.first_launch(*place);
  };
  for (Event& event : events) {
    renumber(event);
    std::ranges::for_each(event.steps, renumber);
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

bool Event::is_the_machines() const { return std::ranges::all_of(steps, &Step::with_machine); }

size_t History::searched_points() const {
  return std::count(searched.begin(), searched.end(), true);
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
  const Sessions sessions(history.dataset.launches());
  const bool enough = sessions.size() >= fewest_sessions;
  history.observations = enough ? sessions : Sessions(history.dataset.launches().size());
  history.has_too_few_sessions = !enough && sessions.groups_launches() && sessions.size() > 1;
  search_points(history);
  explain(history);
  number_by_launches(history.events, history.observations);
  number_by_launches(history.drifts, history.observations);
  history.faults = faults_in(history.dataset.tracks());
  history.standing = standing_of(history);
  return history;
}

}  // namespace mpibench::analysis::history
