#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/change_text.hpp"
#include "analysis/history/formats.hpp"
#include "analysis/point_labels.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis::history {
namespace {

constexpr size_t most_steps_shown = 12;

std::string to_the_second(const std::string& timestamp) { return timestamp.substr(0, 19) + 'Z'; }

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

Table steps_table(const std::vector<Step>& steps, const Timings& timings,
                  const PointLabels& labels) {
  constexpr auto right = Table::Align::right;
  Table table({{"point"},
               {"size", right},
               {"before", right},
               {"after", right},
               {"change", right},
               {"95% interval", right}});
  for (const Step& step : steps) {
    const results::RowKey& key = timings.points()[step.point].key;
    table.add_row({labels.label(key), format_bytes(key.bytes), format_time(step.before_us),
                   format_time(step.after_us), format_change(step.figure.change),
                   format_interval(step.figure)});
  }
  return table;
}

void add_event(Page& page, const Event& event, const Timings& timings, const PointLabels& labels,
               bool all) {
  const std::vector<Launch>& launches = timings.launches();
  const size_t slower =
      std::ranges::count_if(event.steps, [](const Step& step) { return step.figure.change > 0; });
  std::vector<std::string> counts;
  if (slower > 0) counts.push_back(plural(slower, "point") + " slower");
  if (slower < event.steps.size()) {
    counts.push_back(plural(event.steps.size() - slower, "point") + " faster");
  }
  page.heading(to_the_second(launches[event.launch].timestamp) + ": " + join(counts, ", "));
  page.table(launches_table(event, launches));
  if (event.earliest < event.latest) {
    page.paragraph(fmt::format("The first launch after may be any from {} to {}.",
                               launches[event.earliest].run_id, launches[event.latest].run_id));
  }
  if (!event.moved_probes.empty()) {
    page.paragraph("Here the machine changed: " + format_probe_shifts(event.moved_probes) + ".");
  }
  const std::vector<Step> shown = all ? event.steps : largest(event.steps, most_steps_shown);
  page.table(steps_table(shown, timings, labels));
  if (const size_t hidden = event.steps.size() - shown.size(); hidden > 0) {
    page.paragraph(fmt::format("And {} smaller; --all lists them.", hidden));
  }
}

}  // namespace

std::string summary(const History& history) {
  const std::vector<Launch>& launches = history.timings.launches();
  if (history.searched_points() == 0) {
    return fmt::format(
        "Too few launches to find steps: it needs {} with the same points, and has {}.",
        fewest_launches, plural(launches.size(), "launch"));
  }
  return fmt::format("{} of over {} in {} of {}, from {} to {}.",
                     history.events.empty() ? "No change" : plural(history.events.size(), "change"),
                     format_percent(history.criteria.threshold), plural(launches.size(), "launch"),
                     plural(history.searched_points(), "point"),
                     launches.front().timestamp.substr(0, 10),
                     launches.back().timestamp.substr(0, 10));
}

std::string as_page(const History& history, Page::Style style, bool all) {
  PointLabels labels;
  for (const PointTimings& point : history.timings.points()) labels.add(point.key);
  Page page(style);
  page.paragraph(summary(history));
  for (const Event& event : history.events) add_event(page, event, history.timings, labels, all);
  return page.text();
}

}  // namespace mpibench::analysis::history
