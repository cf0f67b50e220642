#include "report/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "report/comparison.hpp"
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

Table launches_table(const Event& event, bool is_drift, const std::vector<Launch>& launches) {
  const Launch& before = launches[is_drift ? event.earliest : event.launch - 1];
  const Launch& after = launches[is_drift ? event.latest : event.launch];
  Table table({{""},
               {is_drift ? "from about" : "last launch before"},
               {is_drift ? "to about" : "first launch after"}});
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

Table steps_table(const std::vector<Step>& steps, const Dataset& dataset, const PointLabels& labels,
                  bool is_drift) {
  Table table({{"point"},
               {"size", right},
               {"before", right},
               {"after", right},
               {is_drift ? "in total" : "change", right},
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

void add_event(Page& page, const Event& event, bool is_drift, const Dataset& dataset,
               const PointLabels& labels, bool all) {
  const std::vector<Launch>& launches = dataset.launches();
  const size_t slower =
      std::ranges::count_if(event.steps, [](const Step& step) { return step.figure.change > 0; });
  std::vector<std::string> counts;
  if (slower > 0) counts.push_back(plural(slower, "point") + " slower");
  if (slower < event.steps.size()) {
    counts.push_back(plural(event.steps.size() - slower, "point") + " faster");
  }
  const std::string period =
      is_drift ? fmt::format("A drift from {} to {}", when(launches[event.earliest]),
                             when(launches[event.latest]))
               : when(launches[event.launch]);
  page.heading(period + ": " + join(counts, ", ") +
               (event.is_the_machines() ? ", as the machine changed" : ""));
  page.table(launches_table(event, is_drift, launches));
  if (!is_drift && event.earliest < event.latest) {
    page.paragraph(fmt::format("The first launch after the change may be any from {} to {}.",
                               launches[event.earliest].run_id, launches[event.latest].run_id));
  }
  if (!event.moved_probes.empty()) {
    page.paragraph("Here the machine changed: " + format_probe_shifts(event.moved_probes) + ".");
  }
  const std::vector<Step> shown = all ? event.steps : largest(event.steps, most_steps_shown);
  page.table(steps_table(shown, dataset, labels, is_drift));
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

Table lost_table(const History& history, const PointLabels& labels, bool all) {
  Table table({verdict_column("status"), {"point"}, {"size", right}, {"last timed in"}});
  for (const auto& [status, points] : {std::pair{"skipped", &history.standing.skipped},
                                       std::pair{"missing", &history.standing.missing}}) {
    for (const size_t i : std::span(*points).first(
             all ? points->size() : std::min(points->size(), most_steps_shown))) {
      const Track& point = history.dataset.tracks()[i];
      table.add_row({status, labels.label(point.key), labels.size(point.key),
                     history.dataset.launches()[point.timings.back().launch].run_id},
                    &point.key.benchmark);
    }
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

std::string steps_summary(const History& history) {
  const std::vector<Launch>& launches = history.dataset.launches();
  const Sessions& sessions = history.observations;
  if (history.searched_points() == 0) {
    const char* unit = sessions.groups_launches() ? "session" : "launch";
    return fmt::format(
        "Too few launches to find steps: it needs {} with the same points, and has {}.",
        plural(fewest_launches, unit), plural(sessions.size(), unit));
  }
  std::vector<std::string> found;
  size_t by_machine = 0;
  for (const auto& [name, events] :
       {std::pair{"change", &history.events}, std::pair{"slow drift", &history.drifts}}) {
    const size_t explained = std::ranges::count_if(*events, &Event::is_the_machines);
    if (explained < events->size()) found.push_back(plural(events->size() - explained, name));
    by_machine += explained;
  }
  return fmt::format(
      "{} of over {} in {}{} of {}, {}{}.", found.empty() ? "No change" : join(found, " and "),
      format_percent(history.criteria.threshold), plural(launches.size(), "launch"),
      sessions.groups_launches() ? " (" + plural(sessions.size(), "session") + ")" : "",
      plural(history.searched_points(), "point"), period_of(launches),
      by_machine > 0
          ? fmt::format(", apart from {} that came with a change of the machine itself", by_machine)
          : "");
}

/// What is wrong in the latest session. Each sentence starts with a space.
std::string standing_summary(const History& history) {
  const LatestStanding& standing = history.standing;
  const auto worst_of = [&](const std::vector<size_t>& points) {
    const auto net_change = [&](size_t i) { return standing.net_changes[i]; };
    return format_change(net_change(std::ranges::max(points, {}, net_change)));
  };
  std::string text;
  if (!standing.slower.empty()) {
    text += fmt::format(" Slower now than at the start: {}, by up to {}.",
                        plural(standing.slower.size(), "point"), worst_of(standing.slower));
  }
  if (!standing.slower_with_machine.empty()) {
    text += fmt::format(" Slower since the machine changed: {}, by up to {}.",
                        plural(standing.slower_with_machine.size(), "point"),
                        worst_of(standing.slower_with_machine));
  }
  for (const auto& [state, points] :
       {std::pair{"Broken", &standing.broken}, std::pair{"Skipped", &standing.skipped},
        std::pair{"Missing", &standing.missing}}) {
    if (!points->empty())
      text += fmt::format(" {} now: {}.", state, plural(points->size(), "point"));
  }
  return text;
}

}  // namespace

std::string summary(const History& history) {
  return faults_summary(history) + steps_summary(history) + restarts_summary(history) +
         standing_summary(history);
}

std::string gate_summary(const History& history) {
  const LatestStanding& standing = history.standing;
  const std::string wrong = standing_summary(history);
  std::string text = fmt::format(
      "{}.{} The gate covered {} of the {} that ever had a time.", outcome_word(standing.exit_code),
      standing.exit_code == ExitCode::ok
          ? " No point was found to be slower now than at the start." + wrong
          : wrong,
      standing.covered, plural(standing.timed, "point"));
  if (!history.criteria.allow_lost && !(standing.skipped.empty() && standing.missing.empty()))
    text += " It can't pass with points skipped or missing, unless you give --allow-lost.";
  return text;
}

Page page_of(const History& history, bool all) {
  PointLabels labels;
  for (const Track& point : history.dataset.tracks()) labels.add(point.key, point.asked_bytes);
  Page page;
  page.begin(Page::Part::headline);
  page.paragraph(summary(history));
  page.begin(Page::Part::body);
  if (history.has_too_few_sessions && history.searched_points() > 0) {
    page.paragraph(fmt::format(
        "The launches were made in fewer than {} sessions, which can't show how the machine varies "
        "from one to the next. So false alarms may be more frequent than {}.",
        fewest_sessions, format_percent(history.criteria.false_alarms)));
  }
  page.table(faults_table(history, labels));
  page.table(lost_table(history, labels, all));
  for (const Event& drift : history.drifts)
    add_event(page, drift, true, history.dataset, labels, all);
  for (const Event& event : history.events)
    add_event(page, event, false, history.dataset, labels, all);
  return page;
}

}  // namespace mpibench::report
