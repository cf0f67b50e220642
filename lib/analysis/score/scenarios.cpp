#include "analysis/score/scenarios.hpp"

#include <algorithm>

namespace mpibench::analysis {
namespace {

using results::ScenarioKeys;

std::optional<ScenarioKeys> keys_in_manifests(const Dataset& dataset, const Site& site) {
  std::set<std::string> hashes;
  for (const std::uint32_t launch : site.launches) {
    const std::set<std::string>& own = dataset.launches()[launch].scenario_hashes;
    hashes.insert(own.begin(), own.end());
  }
  ScenarioKeys all;
  for (const std::string& hash : hashes) {
    if (!dataset.scenarios().contains(hash)) return std::nullopt;
    for (const auto& [benchmark, keys] : dataset.scenarios().at(hash)) {
      for (const auto& [key, values] : keys)
        all[benchmark][key].insert(values.begin(), values.end());
    }
  }
  return all;
}

ScenarioKeys keys_in_rows(const Site& site) {
  ScenarioKeys all;
  for (const results::Series& series : site.series) {
    auto& keys = all[series.key.benchmark];
    keys["params"].insert(series.key.params.text());
    for (const Point& point : series.points) {
      for (const Track& track : point.tracks) {
        if (!track.refined) keys["sizes"].insert(std::to_string(point.bytes));
        keys["methods"].insert(track.key.method);
      }
    }
  }
  return all;
}

/// Leaves out the values that both have.
void add_difference(Flag::Key& key, const std::set<std::string>& own,
                    const std::set<std::string>& usual) {
  std::ranges::set_difference(own, usual, std::inserter(key.values, key.values.end()));
  std::ranges::set_difference(usual, own, std::inserter(key.wanted, key.wanted.end()));
}

void add_differences(const ScenarioKeys& own, const ScenarioKeys& usual,
                     std::map<std::string, Flag::Key>& found) {
  for (const auto& [benchmark, keys] : own) {
    if (!usual.contains(benchmark)) {
      found["benchmarks"].values.insert(benchmark);
      continue;
    }
    for (const auto& [name, values] : keys) {
      // A key that only one manifest has may be newer than the other's version.
      const auto wanted = usual.at(benchmark).find(name);
      if (wanted == usual.at(benchmark).end() || wanted->second == values) continue;
      add_difference(found[name], values, wanted->second);
      found[name].benchmarks.insert(benchmark);
    }
  }
  for (const auto& benchmark : usual) {
    if (!own.contains(benchmark.first)) found["benchmarks"].wanted.insert(benchmark.first);
  }
}

}  // namespace

std::vector<Flag::Key> differing_keys(const Dataset& dataset, const Site& site,
                                      const Site& standard) {
  std::map<std::string, Flag::Key> found;
  const auto own = keys_in_manifests(dataset, site), usual = keys_in_manifests(dataset, standard);
  if (own && usual) add_differences(*own, *usual, found);
  if (found.empty()) add_differences(keys_in_rows(site), keys_in_rows(standard), found);
  std::vector<Flag::Key> keys;
  for (auto& [name, key] : found) keys.emplace_back(std::move(key)).name = name;
  return keys;
}

}  // namespace mpibench::analysis
