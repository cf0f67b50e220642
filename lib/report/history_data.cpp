#include <vector>

#include "report/history.hpp"
#include "report/json.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using namespace analysis::history;

Json launch_json(const Launch& launch) {
  return {{"run_id", launch.run_id},
          {"timestamp", launch.timestamp},
          {"tags", results::parse_pairs(launch.tags)},
          {"system", launch.settings.at("system")},
          {"mpi_library", launch.settings.at("mpi_library")}};
}

Json with_causes(Json json, const Event& event) {
  json["differences"] = json_of(event.differences);
  json["machine_changed"] = !event.moved_probes.empty() || event.is_the_machines();
  json["moved_probes"] = json_of(event.moved_probes);
  for (const Step& step : event.steps) json["series"].push_back(step.point);
  return json;
}

Json event_json(const Event& event, const Dataset& dataset) {
  Json json = launch_json(dataset.launches()[event.launch]);
  json["launch"] = event.launch;
  json["earliest_launch"] = event.earliest;
  json["latest_launch"] = event.latest;
  return with_causes(std::move(json), event);
}

Json drift_json(const Event& drift) {
  return with_causes({{"first_launch", drift.earliest}, {"last_launch", drift.latest}}, drift);
}

/// Each point's steps or drifts, oldest first.
std::vector<Json> steps_by_point(const History& history, bool of_drifts) {
  const std::vector<Event>& events = of_drifts ? history.drifts : history.events;
  std::vector<Json> lists(history.dataset.tracks().size(), Json::array());
  for (size_t i = 0; i < events.size(); ++i) {
    for (const Step& step : events[i].steps) {
      Json json =
          of_drifts
              ? Json{{"drift", i}, {"first_launch", step.earliest}, {"last_launch", step.latest}}
              : Json{{"event", i}, {"launch", events[i].launch}};
      json["before_us"] = step.before_us;
      json["after_us"] = step.after_us;
      json.update(json_of(step.figure));
      json["is_adjusted"] = step.is_adjusted;
      json["machine_changed"] = step.with_machine;
      lists[step.point].push_back(std::move(json));
    }
  }
  return lists;
}

std::vector<Json> faults_by_point(const History& history) {
  std::vector<Json> lists(history.dataset.tracks().size(), Json::array());
  for (const Fault& fault : history.faults) {
    lists[fault.point].push_back({{"status", name_of(fault.status)},
                                  {"launches", fault.launches},
                                  {"first_launch", fault.first_launch},
                                  {"last_launch", fault.last_launch}});
  }
  return lists;
}

Json series_json(const Track& point, const Dataset& dataset) {
  std::vector<size_t> launches;
  std::vector<double> times;
  for (const Result& timing : point.timings) {
    launches.push_back(timing.launch);
    times.push_back(timing.median_us);
  }
  Json json = json_of(point.key);
  if (point.asked_bytes > 0) json["asked_bytes"] = point.asked_bytes;
  json["refined"] = point.refined;
  json["thread_level"] =
      launches.empty() ? "" : dataset.launches()[launches.front()].thread_level();
  json["launches"] = launches;
  json["median_us"] = times;
  return json;
}

Json gate_json(const History& history) {
  const LatestStanding& standing = history.standing;
  return {{"exit_code", static_cast<int>(standing.exit_code)},
          {"summary", gate_summary(history)},
          {"slower", standing.slower},
          {"slower_with_machine", standing.slower_with_machine},
          {"broken", standing.broken},
          {"skipped", standing.skipped},
          {"missing", standing.missing}};
}

}  // namespace

std::string as_json(const History& history) {
  const Dataset& dataset = history.dataset;
  const std::vector<Json> steps = steps_by_point(history, false),
                          drifts = steps_by_point(history, true), faults = faults_by_point(history);
  Json head = json_of(history.criteria);
  head["summary"] = summary(history);
  head["by_sessions"] = history.observations.groups_launches();
  head["gate"] = gate_json(history);
  JsonWriter writer(head);
  writer.list("launches", dataset.launches(), launch_json);
  writer.list("events", history.events,
              [&](const Event& event) { return event_json(event, dataset); });
  writer.list("drifts", history.drifts, drift_json);
  size_t next = 0;
  writer.list("series", dataset.tracks(), [&](const Track& point) {
    const size_t i = next++;
    return merged(series_json(point, dataset), {{"steps", steps[i]},
                                                {"drifts", drifts[i]},
                                                {"net_change", history.standing.net_changes[i]},
                                                {"faults", faults[i]}});
  });
  return std::move(writer).finish();
}

}  // namespace mpibench::report
