#include "scenario/experiment.hpp"

#include <map>

namespace mpibench::scenario {
namespace {

std::map<std::string, Experiment>& registry() {
  static std::map<std::string, Experiment> by_name;
  return by_name;
}

}  // namespace

std::vector<const Experiment*> all_experiments() {
  std::vector<const Experiment*> all;
  for (const auto& [name, experiment] : registry()) all.push_back(&experiment);
  return all;
}

const Experiment& find_experiment(const Value& name) {
  std::vector<std::string> names;
  for (const auto& entry : registry()) names.push_back(entry.first);
  return registry().at(name.choice(names));
}

Experiment& add_experiment(Experiment experiment) {
  Experiment& entry = registry()[experiment.name];
  entry = std::move(experiment);
  return entry;
}

}  // namespace mpibench::scenario
