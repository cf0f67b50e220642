#include "analysis/score/flags.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Values = std::set<std::string>;

/// A site's settings by column, and the `world_ranks` of each scenario.
struct Settings {
  explicit Settings(const Site& site) {
    std::map<std::uint32_t, std::int64_t> nodes;
    for (const results::Series& series : site.series) {
      for (const Result* result : series.results()) {
        const Row& row = *result->row;
        columns["scenario_hash"].insert(row.scenario_hash);
        columns["world_ranks"].insert(std::to_string(row.world_ranks));
        columns["thread_level"].insert(row.thread_level);
        columns["version"].insert(row.version);
        ranks[{row.scenario, row.scenario_hash}].insert(std::to_string(row.world_ranks));
        nodes[result->launch] = std::max(nodes[result->launch], row.nodes);
      }
    }
    for (const auto& [launch, count] : nodes) columns["nodes"].insert(std::to_string(count));
  }

  std::map<std::string, Values> columns;
  std::map<std::pair<std::string, std::string>, Values> ranks;
};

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

std::vector<Flag> flags_of(const Site& site, const Site& standard, const Spec& spec) {
  const Settings own(site), usual(standard);
  std::vector<Flag> flags;
  for (const auto& [column, values] : own.columns) {
    Flag flag{.name = column,
              .values = values,
              .wanted = usual.columns.at(column),
              .source = standard.name,
              .blocking = column != "version" && !spec.may_differ.contains(column)};
    if (spec.expected.contains(column)) {
      flag.wanted = {spec.expected.at(column)};
      flag.source.reset();
    }
    if (values != flag.wanted) {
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
    if (ranks.size() == 1) continue;
    flags.push_back({.kind = Flag::Kind::varies,
                     .name = "world_ranks",
                     .values = ranks,
                     .source = scenario.first,
                     .blocking = true});
  }
  add_warnings(site, spec, flags);
  return flags;
}

}  // namespace mpibench::analysis
