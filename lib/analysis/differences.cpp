#include "analysis/differences.hpp"

#include <array>
#include <map>
#include <set>

namespace mpibench::analysis {
namespace {

/// In the order in which differences are shown.
constexpr std::array setting_names{"mpi_library",   "world_ranks", "nodes",  "thread_level",
                                   "scenario_hash", "warnings",    "system", "version"};

using Settings = std::map<std::string, std::string> Launch::*;

/// Empty if no launch has settings of this kind.
std::vector<std::string> values_of(const std::string& setting, Settings kind,
                                   std::span<const Launch> launches) {
  std::set<std::string> values;
  for (const Launch& launch : launches) {
    const auto& known = launch.*kind;
    if (!known.empty()) values.insert(known.contains(setting) ? known.at(setting) : "");
  }
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after) {
  std::vector<Difference> differences;
  const auto check = [&](const std::string& setting, Settings kind) {
    Difference found{setting, values_of(setting, kind, before), values_of(setting, kind, after)};
    if (found.before == found.after || found.before.empty() || found.after.empty()) return;
    differences.push_back(std::move(found));
  };
  for (const char* setting : setting_names) check(setting, &Launch::settings);
  std::set<std::string> recorded;
  for (const std::span<const Launch> launches : {before, after}) {
    for (const Launch& launch : launches) {
      for (const auto& setting : launch.recorded) recorded.insert(setting.first);
    }
  }
  for (const std::string& setting : recorded) check(setting, &Launch::recorded);
  return differences;
}

}  // namespace mpibench::analysis
