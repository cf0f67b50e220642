#include "scenario/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "scenario/files.hpp"
#include "scenario/measure_keys.hpp"
#include "support/text.hpp"

namespace mpibench {
namespace {

using detail::Origin;
using scenario::Experiment;
using scenario::MethodEntry;

/// Declarations register before main(), in any order, and can't throw there: checks come later.
struct Declarations {
  std::vector<std::pair<Experiment, Origin>> experiments;
  std::vector<std::pair<std::string, MethodEntry>> methods;
};

Declarations& declarations() {
  static Declarations all;
  return all;
}

[[noreturn]] void refuse(const Origin& origin, const std::string& cause) {
  throw InputError(fmt::format("{}:{}: {}", origin.file, origin.line, printable(cause)));
}

/// Takes a name, and refuses one that is taken already or that a scenario could not spell.
void claim(const std::string& name, std::set<std::string>& taken, const std::string& what,
           const Origin& origin) {
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != name.npos) {
    refuse(origin,
           fmt::format("{} '{}' needs a name of lower-case letters, digits and '_'", what, name));
  }
  if (!taken.insert(name).second) {
    refuse(origin,
           fmt::format("{} '{}' is declared twice; give this one another name", what, name));
  }
}

void add_methods(Experiment& experiment) {
  for (const auto& [name, method] : declarations().methods) {
    if (name == experiment.name) experiment.methods.push_back(method);
  }
  std::ranges::stable_sort(experiment.methods, std::greater(), &MethodEntry::original);
  std::set<std::string> names{"all"};
  for (const MethodEntry& method : experiment.methods) {
    claim(method.name, names, experiment.name + ": the method", method.origin);
    if (method.unnamed_hook == nullptr) continue;
    refuse(method.origin, fmt::format("the method '{0}' has {1}(), which would never run; declare "
                                      "it with {{.{1} = &YourStruct::{1}}}",
                                      method.name, method.unnamed_hook));
  }
}

std::map<std::string, Experiment> checked_experiments() {
  std::map<std::string, Experiment> by_name;
  std::set<std::string> names;
  for (const auto& [experiment, origin] : declarations().experiments) {
    claim(experiment.name, names, "the experiment", origin);
    std::set<std::string> keys(scenario::benchmark_keys().begin(),
                               scenario::benchmark_keys().end());
    for (const auto* list : {&scenario::measure_keys(), &experiment.parameters}) {
      for (const Parameter& key : *list)
        claim(key.name, keys, experiment.name + ": the key", origin);
    }
    by_name[experiment.name] = experiment;
  }
  for (const auto& [experiment, origin] : declarations().experiments) {
    add_methods(by_name[experiment.name]);
    if (by_name[experiment.name].methods.empty())
      refuse(origin, experiment.name + " has no method");
  }
  for (const auto& [name, method] : declarations().methods) {
    if (!names.contains(name))
      refuse(method.origin, unknown_name("experiment", name, {names.begin(), names.end()}));
  }
  return by_name;
}

const std::map<std::string, Experiment>& registry() {
  static const std::map<std::string, Experiment> by_name = checked_experiments();
  return by_name;
}

}  // namespace

void detail::add_experiment(Definition definition, MakeWorkload make, Origin origin) {
  if (definition.team == nullptr) definition.team = pair_team;
  declarations().experiments.emplace_back(Experiment{std::move(definition), make}, origin);
}

void detail::add_method(const std::string& experiment, MethodEntry method) {
  declarations().methods.emplace_back(experiment, std::move(method));
}

const std::vector<std::string>& scenario::benchmark_keys() {
  static const std::vector<std::string> keys{"name", "experiment", "methods", "sizes",
                                             "ignore_set"};
  return keys;
}

std::vector<const Experiment*> scenario::all_experiments() {
  std::vector<const Experiment*> all;
  for (const auto& [name, experiment] : registry()) all.push_back(&experiment);
  return all;
}

const Experiment& scenario::find_experiment(const Value& name) {
  std::vector<std::string> names;
  for (const auto& entry : registry()) names.push_back(entry.first);
  for (const Shipped& shipped :
       registry().contains(name.compact()) ? std::vector<Shipped>() : shipped_scenarios()) {
    const bool is_both = registry().contains(join(split(shipped.name, '-'), "_"));
    if (name.is_word(shipped.name) && !is_both)
      name.fail(fmt::format("'{0}' is a scenario, not an experiment; run it with --scenario {0}",
                            shipped.name));
  }
  return registry().at(name.choice(names));
}

std::string scenario::owners_of_key(const std::string& key) {
  std::vector<std::string> owners;
  for (const auto& [name, experiment] : registry()) {
    if (std::ranges::count(experiment.parameters, key, &Parameter::name) > 0)
      owners.push_back(name);
  }
  return owners.empty() ? "" : "; it is a key of " + listed(owners, "and");
}

}  // namespace mpibench
