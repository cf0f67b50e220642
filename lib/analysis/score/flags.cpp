#include "analysis/score/flags.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "analysis/score/scenarios.hpp"
#include "analysis/score/tools.hpp"
#include "results/settings.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Values = std::set<std::string>;

/// A site's settings by column, and the `world_ranks` of each scenario.
struct Recorded {
  Recorded(const Site& site, const Spec& spec) {
    std::map<std::uint32_t, std::int64_t> nodes;
    for (const results::Series& series : site.series) {
      std::set<std::uint32_t> seen;  // a launch's rows of one series agree in all of this
      for (const Result* result : series.results()) {
        if (!seen.insert(result->launch).second) continue;
        const Row& row = *result->row;
        columns["thread_level"].insert(row.thread_level);
        tools.insert(row.tool);
        if (!row.tool.empty()) {
          widest_import = {std::max(widest_import[0], row.world_ranks),
                           std::max(widest_import[1], row.nodes)};
          if (row.note.find(';') != std::string::npos &&
              std::ranges::count(spec.points, row.benchmark, &SpecPoint::benchmark) > 0)
            remarks.insert(row.benchmark + ':' + row.note.substr(row.note.find(';') + 1));
          continue;
        }
        columns["scenario_hash"].insert(row.scenario_hash);
        columns["world_ranks"].insert(std::to_string(row.world_ranks));
        columns["version"].insert(row.version);
        ranks[{row.scenario, row.scenario_hash}].insert(std::to_string(row.world_ranks));
        nodes[result->launch] = std::max(nodes[result->launch], row.nodes);
      }
    }
    for (const auto& [launch, count] : nodes) columns["nodes"].insert(std::to_string(count));
  }

  std::map<std::string, Values> columns;
  std::map<std::pair<std::string, std::string>, Values> ranks;
  Values tools, remarks;
  /// The most ranks and nodes of another tool's tests, each of which is a job of its own.
  std::array<std::int64_t, 2> widest_import{};
};

/// What a point's rows ran on, by column.
struct Team {
  Team(const ByPart& found, const Parts& parts) {
    for (const auto& [part, results] : found) {
      std::map<std::string, Values> own;
      for (const Result* result : results) {
        const Row& row = *result->row;
        if (!row.ok()) continue;
        own["ranks"].insert(std::to_string(row.ranks));
        own["nodes"].insert(row.nodes > 0 ? std::to_string(row.nodes) : "not recorded");
      }
      for (const auto& [column, values] : own) {
        if (values.size() > 1) pooled[column].insert(values.begin(), values.end());
        // The ranks of a job that is not scored follow from its nodes.
        if (column == "nodes" || parts.by != Parts::By::nodes || parts.wanted.contains(part))
          columns[column].insert(values.begin(), values.end());
      }
    }
  }

  std::map<std::string, Values> columns;
  /// The counts of launches that would pass for repeats of each other.
  std::map<std::string, Values> pooled;
};

/// Two systems may have jobs of the same sizes, and still run a point in different ones.
void add_teams(const Dataset& dataset, const Site& site, const Site& standard, const Spec& spec,
               const std::vector<Parts>& parts, std::vector<Flag>& flags) {
  std::set<std::string> excused = spec.may_differ;
  for (const Flag& flag : flags) excused.insert(flag.name);
  if (excused.contains("world_ranks")) excused.insert("ranks");
  for (size_t i = 0; i < spec.points.size(); ++i) {
    const SpecPoint& point = spec.points[i];
    const auto team_at = [&](const Site& where) {
      return Team(by_part(where, point, parts[i].by, dataset.catalogue()), parts[i]);
    };
    const Team own = team_at(site), usual = team_at(standard);
    for (const auto& [column, values] : own.columns) {
      const auto wanted = usual.columns.find(column);
      if (excused.contains(column) || wanted == usual.columns.end() || wanted->second == values)
        continue;
      // Further job sizes do no harm, and without a reference nothing says which were asked for.
      if (parts[i].spans_jobs() &&
          (spec.reference.empty() || std::ranges::includes(values, wanted->second)))
        continue;
      flags.push_back({.name = column,
                       .values = values,
                       .wanted = wanted->second,
                       .source = standard.name,
                       .blocking = true,
                       .point = point.name});
    }
    for (const auto& [column, values] : own.pooled) {
      flags.push_back({.kind = Flag::Kind::varies,
                       .name = column,
                       .values = values,
                       .blocking = true,
                       .point = point.name});
    }
  }
}

void add_disagreements(const Site& site, const Site& standard, const Spec& spec,
                       std::vector<Flag>& flags) {
  for (const SpecPoint& point : spec.points) {
    if (point.weight == 0 || point.disagreement.empty()) continue;
    const Values own = tools_for(point, {&site, 1}), usual = tools_for(point, {&standard, 1});
    if (own.empty() || (own == usual && own.size() == 1)) continue;
    flags.push_back({.kind = Flag::Kind::disagreement,
                     .name = point.disagreement,
                     .blocking = true,
                     .point = point.name});
  }
}

void add_variations(const Dataset& dataset, const Site& site, std::vector<Flag>& flags) {
  results::Variations all = results::variations_among(dataset.launches(), site.launches);
  // These differ between jobs of different sizes, and those with and without a GPU.
  for (const char* name : {"binding", "device", "device_driver", "device_path"}) all.erase(name);
  for (const results::Series& series : site.series) {
    for (const auto& [name, values] : series.varies) all[name].insert(values.begin(), values.end());
  }
  all.erase("tool");
  all.erase("thread_level");  // which is a column
  for (const auto& [name, values] : all) flags.push_back({Flag::Kind::varies, name, values});
}

void add_imports(const Recorded& own, const Recorded& usual, const Spec& spec,
                 std::vector<Flag>& flags) {
  if (own.tools != usual.tools || own.tools.size() > 1)
    flags.push_back({Flag::Kind::tools, "tool", own.tools, usual.tools});
  if (own.tools == Values{""}) return;
  flags.push_back({Flag::Kind::unrecorded, "scenario_hash"});
  if (!own.remarks.empty()) flags.push_back({Flag::Kind::unrecorded, "note", own.remarks});
  for (size_t i = 0; const std::string column : {"world_ranks", "nodes"}) {
    const std::int64_t widest = own.widest_import[i++];
    const std::string count = widest > 0 ? std::to_string(widest) : "not recorded";
    if (own.columns.contains(column) || !spec.expected.contains(column) ||
        spec.expected.at(column) == count)
      continue;
    flags.push_back({.name = column,
                     .values = {count},
                     .wanted = {spec.expected.at(column)},
                     .blocking = !spec.may_differ.contains(column)});
  }
}

/// Wrong data and crashes matter even where the spec asks for no time.
void add_untimed(const Site& site, std::vector<Flag>& flags) {
  for (const results::Status status : {results::Status::invalid, results::Status::failed}) {
    Flag flag{Flag::Kind::untimed, std::string(name_of(status))};
    for (const results::Series& series : site.series) {
      for (const Result* result : series.results()) {
        ++flag.of_rows;
        if (result->status != status) continue;
        ++flag.rows;
        flag.values.insert(series.key.benchmark + '/' + result->row->method);
      }
    }
    if (flag.rows > 0) flags.push_back(std::move(flag));
  }
}

void add_warnings(const Site& site, const Spec& spec, std::vector<Flag>& flags) {
  std::set<const Result*> results;
  for (const SpecPoint& point : spec.points) {
    for (const Result* result : selected(site, point)) results.insert(result);
  }
  std::map<std::string, std::int64_t> counts;
  for (const Result* result : results) {
    for (const std::string& code : split(result->row->warnings, ';')) ++counts[code];
  }
  for (const auto& [code, count] : counts) {
    flags.push_back(
        {.kind = Flag::Kind::warning, .name = code, .rows = count, .of_rows = std::ssize(results)});
  }
}

}  // namespace

std::vector<Flag> flags_of(const Dataset& dataset, const Site& site, const Site& standard,
                           const Spec& spec, const std::vector<Parts>& parts) {
  const Recorded own(site, spec), usual(standard, spec);
  // Then a bid may consist of jobs of several sizes, and is compared point by point.
  const bool names_teams =
      std::ranges::any_of(parts, &Parts::spans_jobs) ||
      std::ranges::all_of(spec.points, [](const SpecPoint& it) { return it.ranks || it.nodes; });
  std::vector<Flag> flags;
  for (const auto& [column, values] : own.columns) {
    const bool is_stated = spec.expected.contains(column),
               is_size = column == "world_ranks" || column == "nodes";
    if (!is_stated && (!usual.columns.contains(column) || (is_size && names_teams))) continue;
    Flag flag{.name = column,
              .values = values,
              .wanted = is_stated ? Values{spec.expected.at(column)} : usual.columns.at(column),
              .source = is_stated ? std::nullopt : std::optional(standard.name),
              .blocking = column != "version" && !spec.may_differ.contains(column)};
    if (values != flag.wanted) {
      if (column == "scenario_hash") flag.keys = differing_keys(dataset, site, standard);
      flags.push_back(flag);
    } else if (values.size() > 1 && column == "thread_level") {
      flags.push_back({.kind = Flag::Kind::varies,
                       .name = column,
                       .values = values,
                       .blocking = flag.blocking});
    }
  }
  // Launches of one scenario are pooled, so they have to be of one size.
  for (const auto& [scenario, ranks] : own.ranks) {
    if (ranks.size() == 1 || names_teams) continue;
    flags.push_back({.kind = Flag::Kind::varies,
                     .name = "world_ranks",
                     .values = ranks,
                     .source = scenario.first,
                     .blocking = true});
  }
  add_imports(own, usual, spec, flags);
  add_teams(dataset, site, standard, spec, parts, flags);
  add_disagreements(site, standard, spec, flags);
  add_variations(dataset, site, flags);
  add_untimed(site, flags);
  add_warnings(site, spec, flags);
  return flags;
}

}  // namespace mpibench::analysis
