#include "report/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "report/json.hpp"
#include "report/point_labels.hpp"
#include "report/words.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using namespace analysis::history;

constexpr size_t most_steps_shown = 12;

std::string when(const Launch& launch) {
  return launch.timestamp.empty() ? launch.run_id : launch.timestamp.substr(0, 19) + 'Z';
}

std::string period_of(const std::vector<Launch>& launches) {
  if (launches.front().timestamp.empty()) return "without dates, in the order of their import";
  return fmt::format("from {} to {}", launches.front().timestamp.substr(0, 10),
                     launches.back().timestamp.substr(0, 10));
}

Table launches_table(const Event& event, const std::vector<Launch>& launches) {
  const Launch &before = launches[event.launch - 1], &after = launches[event.launch];
  Table table({{""}, {"last launch before"}, {"first launch after"}});
  table.add_row({"run_id", before.run_id, after.run_id});
  results::Pairs old_tags = results::parse_pairs(before.tags);
  results::Pairs new_tags = results::parse_pairs(after.tags);
  for (const auto& tag : old_tags) new_tags.try_emplace(tag.first);
  for (const auto& [key, value] : new_tags) table.add_row({key, old_tags[key], value});
  for (const auto& [setting, old_values, new_values] : event.differences) {
    table.add_row({setting, format_values(old_values), format_values(new_values)});
  }
  return table;
}

/// The largest steps either way, still worst first.
std::vector<Step> largest(std::vector<Step> steps, size_t count) {
  std::ranges::stable_sort(
      steps, {}, [](const Step& step) { return -std::abs(std::log1p(step.figure.change)); });
  steps.resize(std::min(count, steps.size()));
  std::ranges::stable_sort(steps, {}, [](const Step& step) { return -step.figure.change; });
  return steps;
}

Table steps_table(const std::vector<Step>& steps, const Dataset& dataset,
                  const PointLabels& labels) {
  Table table({{"point"},
               {"size", right},
               {"before", right},
               {"after", right},
               {"change", right},
               {"95% interval", right}});
  for (const Step& step : steps) {
    const results::RowKey& key = dataset.tracks()[step.point].key;
    table.add_row(
        {labels.label(key), labels.size(key), time_cell(step.before_us), time_cell(step.after_us),
         change_cell(step.figure.change, step.is_adjusted), format_interval(step.figure)},
        &key.benchmark);
  }
  return table;
}

void add_event(Page& page, const Event& event, const Dataset& dataset, const PointLabels& labels,
               bool all) {
  const std::vector<Launch>& launches = dataset.launches();
  const size_t slower =
      std::ranges::count_if(event.steps, [](const Step& step) { return step.figure.change > 0; });
  std::vector<std::string> counts;
  if (slower > 0) counts.push_back(plural(slower, "point") + " slower");
  if (slower < event.steps.size()) {
    counts.push_back(plural(event.steps.size() - slower, "point") + " faster");
  }
  page.heading(when(launches[event.launch]) + ": " + join(counts, ", "));
  page.table(launches_table(event, launches));
  if (event.earliest < event.latest) {
    page.paragraph(fmt::format("The first launch after the change may be any from {} to {}.",
                               launches[event.earliest].run_id, launches[event.latest].run_id));
  }
  if (!event.moved_probes.empty()) {
    page.paragraph("Here the machine changed: " + format_probe_shifts(event.moved_probes) + ".");
  }
  const std::vector<Step> shown = all ? event.steps : largest(event.steps, most_steps_shown);
  page.table(steps_table(shown, dataset, labels));
  if (std::ranges::any_of(shown, &Step::is_adjusted)) page.paragraph(adjusted_legend);
  if (const size_t hidden = event.steps.size() - shown.size(); hidden > 0) {
    page.paragraph(fmt::format("And {} smaller; --all lists them.", hidden));
  }
}

Table faults_table(const History& history, const PointLabels& labels) {
  const std::vector<Launch>& launches = history.dataset.launches();
  Table table({verdict_column("status"),
               {"point"},
               {"size", right},
               {"launches", right},
               {"first"},
               {"last"}});
  for (const Fault& fault : history.faults) {
    const results::RowKey& key = history.dataset.tracks()[fault.point].key;
    table.add_row({std::string(name_of(fault.status)), labels.label(key), labels.size(key),
                   std::to_string(fault.launches), launches[fault.first_launch].run_id,
                   launches[fault.last_launch].run_id},
                  &key.benchmark);
  }
  return table;
}

std::string faults_summary(const History& history) {
  std::string text;
  for (const auto& [status, verb] : {std::pair{results::Status::invalid, "delivered wrong data"},
                                     std::pair{results::Status::failed, "failed"}}) {
    size_t first = history.dataset.launches().size();
    std::int64_t points = 0;
    for (const Fault& fault : history.faults) {
      if (fault.status != status) continue;
      ++points;
      first = std::min(first, fault.first_launch);
    }
    if (points > 0)
      text += fmt::format("{} {}, first in launch {}. ", plural(points, "point"), verb, first + 1);
  }
  return text;
}

std::string restarts_summary(const History& history) {
  if (history.restarts.empty()) return "";
  const Launch& launch = history.dataset.launches()[*history.restarts.rbegin()];
  return fmt::format(
      " The thread level changed to {} at {}, so a new series starts there. To go on with the old "
      "one, launch with its --thread-level.",
      launch.thread_level(), when(launch));
}

Json launch_json(const Launch& launch) {
  return {{"run_id", launch.run_id},
          {"timestamp", launch.timestamp},
          {"tags", results::parse_pairs(launch.tags)},
          {"system", launch.settings.at("system")},
          {"mpi_library", launch.settings.at("mpi_library")}};
}

Json event_json(const Event& event, const Dataset& dataset) {
  Json json = launch_json(dataset.launches()[event.launch]);
  json["launch"] = event.launch;
  json["earliest_launch"] = event.earliest;
  json["latest_launch"] = event.latest;
  json["differences"] = json_of(event.differences);
  json["machine_changed"] = !event.moved_probes.empty();
  json["moved_probes"] = json_of(event.moved_probes);
  for (const Step& step : event.steps) json["series"].push_back(step.point);
  return json;
}

/// Each point's steps, oldest first.
std::vector<Json> steps_by_point(const History& history) {
  std::vector<Json> lists(history.dataset.tracks().size(), Json::array());
  for (size_t i = 0; i < history.events.size(); ++i) {
    for (const Step& step : history.events[i].steps) {
      Json json{{"event", i},
                {"launch", history.events[i].launch},
                {"before_us", step.before_us},
                {"after_us", step.after_us}};
      json.update(json_of(step.figure));
      json["is_adjusted"] = step.is_adjusted;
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

Json series_json(const Track& point, const Json& steps, const Json& faults,
                 const Dataset& dataset) {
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
  json["steps"] = steps;
  json["faults"] = faults;
  return json;
}

}  // namespace

std::string steps_summary(const History& history) {
  const std::vector<Launch>& launches = history.dataset.launches();
  if (history.searched_points() == 0) {
    return fmt::format(
        "Too few launches to find steps: it needs {} with the same points, and has {}.",
        fewest_launches, plural(launches.size(), "launch"));
  }
  return fmt::format("{} of over {} in {} of {}, {}.",
                     history.events.empty() ? "No change" : plural(history.events.size(), "change"),
                     format_percent(history.criteria.threshold), plural(launches.size(), "launch"),
                     plural(history.searched_points(), "point"), period_of(launches));
}

std::string summary(const History& history) {
  return faults_summary(history) + steps_summary(history) + restarts_summary(history);
}

Page page_of(const History& history, bool all) {
  PointLabels labels;
  for (const Track& point : history.dataset.tracks()) labels.add(point.key, point.asked_bytes);
  Page page;
  page.begin(Page::Part::headline);
  page.paragraph(summary(history));
  page.begin(Page::Part::body);
  page.table(faults_table(history, labels));
  for (const Event& event : history.events) add_event(page, event, history.dataset, labels, all);
  return page;
}

std::string as_json(const History& history) {
  const Dataset& dataset = history.dataset;
  const std::vector<Json> steps = steps_by_point(history), faults = faults_by_point(history);
  Json head = json_of(history.criteria);
  head["summary"] = summary(history);
  JsonWriter writer(head);
  writer.list("launches", dataset.launches(), launch_json);
  writer.list("events", history.events,
              [&](const Event& event) { return event_json(event, dataset); });
  size_t next = 0;
  writer.list("series", dataset.tracks(), [&](const Track& point) {
    const size_t i = next++;
    return series_json(point, steps[i], faults[i], dataset);
  });
  return std::move(writer).finish();
}

}  // namespace mpibench::report
