#include "analysis/differences.hpp"

#include <array>
#include <functional>
#include <map>
#include <set>

namespace mpibench::analysis {
namespace {

/// In the order in which differences are shown.
constexpr std::array setting_names{"mpi_library",  "world_ranks",   "nodes",
                                   "thread_level", "scenario_hash", "warnings",
                                   "system",       "tool",          "version"};

using Settings = std::function<const results::Pairs*(const Launch&)>;

/// Empty if no launch has settings of this kind.
std::vector<std::string> values_of(const std::string& setting, const Settings& kind,
                                   std::span<const Launch> launches) {
  std::set<std::string> values;
  for (const Launch& launch : launches) {
    if (const auto* known = kind(launch))
      values.insert(known->contains(setting) ? known->at(setting) : "");
  }
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after) {
  std::vector<Difference> differences;
  const auto check = [&](const std::string& setting, const Settings& kind) {
    Difference found{setting, values_of(setting, kind, before), values_of(setting, kind, after)};
    if (found.before == found.after || found.before.empty() || found.after.empty()) return;
    // One that was set in the environment is listed already.
    for (const std::string& name : {setting, "OMPI_MCA_" + setting}) {
      if (std::ranges::count(differences, name, &Difference::setting) > 0) return;
    }
    differences.push_back(std::move(found));
  };
  for (const char* setting : setting_names)
    check(setting, [](const Launch& launch) { return &launch.settings; });
  for (const auto member : {&Launch::recorded, &Launch::mpi_settings}) {
    const Settings kind = [=](const Launch& launch) {
      return launch.*member ? &*(launch.*member) : nullptr;
    };
    std::set<std::string> names;
    for (const std::span<const Launch> launches : {before, after}) {
      for (const Launch& launch : launches) {
        for (const auto& setting : (launch.*member).value_or(results::Pairs()))
          names.insert(setting.first);
      }
    }
    for (const std::string& setting : names) check(setting, kind);
  }
  return differences;
}

}  // namespace mpibench::analysis
