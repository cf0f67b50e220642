#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/change_json.hpp"
#include "analysis/history/formats.hpp"

namespace mpibench::analysis::history {
namespace {

using change_json::Json;
using change_json::of;

Json launch_json(const Launch& launch) {
  return {{"run_id", launch.run_id},
          {"timestamp", launch.timestamp},
          {"tags", change_json::of_tags(launch.tags)},
          {"system", launch.settings.at("system")},
          {"mpi_library", launch.settings.at("mpi_library")}};
}

Json event_json(const Event& event, const Timings& timings) {
  Json json = launch_json(timings.launches()[event.launch]);
  json["launch"] = event.launch;
  json["earliest_launch"] = event.earliest;
  json["latest_launch"] = event.latest;
  json["differences"] = of(event.differences);
  json["machine_changed"] = !event.moved_probes.empty();
  json["moved_probes"] = of(event.moved_probes);
  for (const Step& step : event.steps) json["series"].push_back(step.point);
  return json;
}

/// Each point's steps, oldest first.
std::vector<Json> steps_by_point(const History& history) {
  std::vector<Json> lists(history.timings.points().size(), Json::array());
  for (size_t i = 0; i < history.events.size(); ++i) {
    for (const Step& step : history.events[i].steps) {
      Json json{{"event", i},
                {"launch", history.events[i].launch},
                {"before_us", step.before_us},
                {"after_us", step.after_us}};
      json.update(of(step.figure));
      lists[step.point].push_back(std::move(json));
    }
  }
  return lists;
}

Json series_json(const PointTimings& point, const Json& steps) {
  std::vector<size_t> launches;
  std::vector<double> times;
  for (const Timing& timing : point.timings) {
    launches.push_back(timing.launch);
    times.push_back(timing.median_us);
  }
  Json json = of(point.key);
  json["refined"] = point.refined;
  json["launches"] = launches;
  json["median_us"] = times;
  json["steps"] = steps;
  return json;
}

}  // namespace

std::string as_json(const History& history) {
  const Timings& timings = history.timings;
  const std::vector<Json> steps = steps_by_point(history);
  Json head = of(history.criteria);
  head["summary"] = summary(history);
  change_json::Writer writer(head);
  writer.list("launches", timings.launches(), launch_json);
  writer.list("events", history.events,
              [&](const Event& event) { return event_json(event, timings); });
  writer.list("series", timings.points(), [&](const PointTimings& point) {
    return series_json(point, steps[&point - timings.points().data()]);
  });
  return std::move(writer).finish();
}

}  // namespace mpibench::analysis::history
