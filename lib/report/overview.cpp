#include "report/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>

#include "analysis/overview.hpp"
#include "report/json.hpp"
#include "report/words.hpp"
#include "results/warnings.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using analysis::Reading;
using namespace results;
using Names = std::vector<std::string>;

void add_once(Names& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

Cell number_cell(const std::optional<double>& value) { return value ? format_number(*value) : ""; }
Cell value_cell(const std::optional<stats::Estimate>& estimate) {
  return estimate ? format_number(estimate->value) : "";
}

Cell spread_cell(const std::optional<stats::Estimate>& estimate) {
  if (!estimate || estimate->low >= estimate->high) return {};
  return format_number(estimate->low) + "–" + format_number(estimate->high);
}

/// The launches' verdicts, counted where they differ; and their notes.
std::pair<std::string, std::string> remarks_on(const Track& track) {
  std::map<std::string_view, int> counts;
  Names verdicts, notes;
  for (const auto* results : {&track.timings, &track.misses}) {
    for (const Result& result : *results) {
      const Row& row = *result.row;
      ++counts[row.ok() ? name_of(row.verdict) : name_of(row.status)];
      add_once(notes, row.note);
      for (const std::string& code : split(row.warnings, ';')) add_once(notes, code);
    }
  }
  for (const auto& [word, count] : counts)
    verdicts.push_back(counts.size() > 1 ? fmt::format("{} ×{}", word, count) : std::string(word));
  if (track.refined) notes.emplace_back("refined");
  if (!track.timings.empty()) add_once(notes, track.timings.back().row->figures);
  return {join(verdicts, ", "), join(notes, ", ")};
}

bool has_pairs(const Series& series) {
  return series.points.front().tracks.front().key.params != series.key.params;
}

bool shows_rate(const Series& series) {
  return series.declared->shows_rate(series.declared->values(series.key.params));
}

/// Of many pairs of hosts, only the slowest at each size.
std::vector<Reading> worth_listing(std::vector<Reading> readings) {
  constexpr int most_pairs = 50;
  std::ranges::stable_sort(readings, {}, [](const Reading& reading) {
    return std::pair(reading.track->key.bytes, reading.time ? -reading.time->value : -HUGE_VAL);
  });
  std::map<std::int64_t, int> listed;
  std::erase_if(readings, [&](const Reading& reading) {
    return ++listed[reading.track->key.bytes] > most_pairs;
  });
  return readings;
}

Table series_table(const Series& series, std::vector<Reading> readings) {
  const bool repeated =
      std::ranges::any_of(readings, [](const Reading& it) { return it.track->timings.size() > 1; });
  const std::string spread = repeated ? "range" : "interval";
  Table table({{"size", right},
               {"hosts"},
               {"method"},
               {"time (µs)", right},
               {spread + " (µs)", right},
               {"ratio", right},
               {spread, right},
               {"MB/s", right},
               {"bus MB/s", right},
               {"messages/s", right},
               {"rank mean (µs)", right},
               {"p99 (µs)", right},
               {"set-up (µs)", right},
               verdict_column("verdict"),
               {"note"}});
  if (has_pairs(series)) readings = worth_listing(std::move(readings));
  const SizeLabels sizes = labels_of(series.points);
  const bool with_rate = shows_rate(series);
  for (const Reading& reading : readings) {
    const RowKey& key = reading.track->key;
    const auto [verdict, note] = remarks_on(*reading.track);
    table.add_row({size_cell(key.bytes, sizes), key.params.hosts(), key.method,
                   value_cell(reading.time), spread_cell(reading.time), value_cell(reading.ratio),
                   spread_cell(reading.ratio), value_cell(reading.rate),
                   number_cell(reading.bus_mb_per_s),
                   number_cell(with_rate ? reading.messages_per_s : std::nullopt),
                   value_cell(reading.rank_mean), number_cell(reading.p99_us),
                   number_cell(reading.setup_us), verdict, note});
  }
  table.drop_empty_columns();
  return table;
}

template <class Visit>
void for_each_row(const Overview& overview, Visit visit) {
  for (const Site& site : overview.sites) {
    for (const Series& series : site.series) {
      for (const Result* result : series.results()) visit(site, series, *result->row);
    }
  }
}

Table warnings_table(const Overview& overview) {
  std::map<std::string, std::tuple<int, Names, Names>> warned;
  for_each_row(overview, [&](const Site& site, const Series& /*series*/, const Row& row) {
    for (const std::string& code : split(row.warnings, ';')) {
      auto& [rows, systems, benchmarks] = warned[code];
      ++rows;
      add_once(systems, site.key.label());
      add_once(benchmarks, row.benchmark);
    }
  });
  Table table({{"warning"}, {"meaning"}, {"rows", right}, {"systems"}, {"benchmarks"}});
  for (const auto& [code, where] : warned) {
    const auto& [rows, systems, benchmarks] = where;
    const Warning* known = std::ranges::find(warnings::all, code, &Warning::code);
    table.add_words({code, known == warnings::all.end() ? "" : std::string(known->cause),
                     std::to_string(rows), format_values(systems), format_values(benchmarks)});
  }
  return table;
}

/// Wrong data first.
Table untimed_table(const Overview& overview) {
  using Cause = std::tuple<bool, Status, SeriesKey, std::string, std::string>;
  std::map<Cause, std::tuple<Names, std::set<std::int64_t>, SizeLabels>> causes;
  for_each_row(overview, [&](const Site& site, const Series& series, const Row& row) {
    if (row.ok()) return;
    auto& [methods, sizes, label] =
        causes[{row.status == Status::skipped, row.status, series.key, site.key.label(), row.note}];
    add_once(methods, row.method);
    sizes.insert(row.bytes);
    label.add(row.bytes, row.asked_bytes.value_or(0));
  });
  Table table({verdict_column("status"), {"series"}, {"system"}, {"methods"}, {"sizes"}, {"why"}});
  for (const auto& [cause, extent] : causes) {
    const auto& [skipped, status, series, site, note] = cause;
    const auto& [methods, sizes, label] = extent;
    const std::string first = label(*sizes.begin());
    table.add_words({std::string(name_of(status)), title(series), site, join(methods, ", "),
                     sizes.size() == 1 ? first
                                       : fmt::format("{} from {} to {}", sizes.size(), first,
                                                     label(*sizes.rbegin())),
                     note});
  }
  return table;
}

Json measured_json(const Site& site, const Series& series) {
  const auto estimate_json = [](const stats::Estimate& it) {
    return Json::array({it.value, it.low, it.high});
  };
  const auto reading_json = [&](const Reading& reading) -> Json {
    const RowKey& key = reading.track->key;
    return {{"method", key.method},
            {"params", key.params.text()},
            {"bytes", key.bytes},
            {"time", or_null(reading.time, estimate_json)},
            {"ratio", or_null(reading.ratio, estimate_json)},
            {"rate", or_null(reading.rate, estimate_json)},
            {"bus_mb_per_s", or_null(reading.bus_mb_per_s)},
            {"rank_mean", or_null(reading.rank_mean, estimate_json)}};
  };
  std::vector<Reading> readings = analysis::readings_of(series);
  // `links` gives the pairs of a round robin, of which there may be millions.
  const bool is_matrix = has_pairs(series) && !series.declared->is_bisection(series.key.params);
  std::vector<std::int64_t> common_sizes;
  for (const Point& point : series.points) {
    if (point.common) common_sizes.push_back(point.bytes);
  }
  const Json listed = is_matrix ? Json::array() : json_list(readings, reading_json);
  return merged(merged(json_of(site.key), json_of(series.key)),
                {{"nodes", series.nodes},
                 {"varies", series.varies},
                 {"timed", series.timed},
                 {"baseline", analysis::baseline_of(series)},
                 {"shows_rate", shows_rate(series)},
                 {"common_sizes", common_sizes},
                 {"readings", listed},
                 {"table", json_of(series_table(series, std::move(readings)))}});
}

}  // namespace

Overview overview_of(const Dataset& dataset,
                     const std::function<bool(const std::string&)>& is_wanted) {
  Overview overview{dataset.launches(), dataset.sites(), dataset.catalogue(),
                    dataset.descriptions()};
  for (Site& site : overview.sites)
    std::erase_if(site.series, [&](const Series& it) { return !is_wanted(it.key.benchmark); });
  std::erase_if(overview.sites, [](const Site& site) { return site.series.empty(); });
  return overview;
}

Page page_of(const Overview& overview) {
  Page page;
  for (const Site& site : overview.sites) {
    page.chapter(site.key.label() + ", " + plural(std::ssize(site.launches), "launch"));
    for (const Series& series : site.series) {
      page.heading(title(series.key) +
                   (series.nodes > 1 ? " on " + plural(series.nodes, "node") : "") +
                   (series.timed.empty() ? "" : ": " + series.timed));
      if (!series.varies.empty()) page.paragraph(unlike_sentence(series.varies));
      page.table(series_table(series, analysis::readings_of(series)));
    }
  }
  page.table(warnings_table(overview));
  page.table(untimed_table(overview));
  return page;
}

std::string as_json(const Overview& overview) {
  Json head{{"schema", 1},
            {"descriptions", overview.descriptions},
            {"warnings_table", json_of(warnings_table(overview))},
            {"untimed_table", json_of(untimed_table(overview))}};
  for (const Warning& warning : warnings::all)
    head["warnings"][std::string(warning.code)] = warning.cause;
  for (const auto& [name, experiment] : overview.catalogue.experiments) {
    Json& lists = head["experiments"][name] = {{"methods", Json::array()},
                                               {"references", Json::array()},
                                               {"defaults", experiment.defaults}};
    for (const Declared::Method& method : experiment.methods)
      lists[method.reference ? "references" : "methods"].push_back(method.name);
  }
  std::vector<std::pair<const Site*, const Series*>> all;
  for (const Site& site : overview.sites) {
    for (const Series& series : site.series) all.emplace_back(&site, &series);
  }
  JsonWriter writer(head);
  writer.list("launches", overview.launches, [](const Launch& launch) {
    return merged(json_of(launch.site()),
                  {{"run_id", launch.run_id}, {"resumed_by", launch.resumed_by}});
  });
  writer.list("series", all,
              [](const auto& each) { return measured_json(*each.first, *each.second); });
  return std::move(writer).finish();
}

}  // namespace mpibench::report
