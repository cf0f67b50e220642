#pragma once

#include <vector>

#include "mpibench/declare.hpp"
#include "system/team_request.hpp"

namespace mpibench::scenario {

using detail::MethodEntry;

struct Experiment : Definition {
  detail::MakeWorkload make = nullptr;
  std::vector<MethodEntry> methods;
};

/// The keys that a benchmark has besides its parameters.
const std::vector<std::string>& benchmark_keys();

/// All experiments, by name. Throws InputError, with its place, if a declaration is wrong.
std::vector<const Experiment*> all_experiments();
const Experiment& find_experiment(const Value& name);

/// "; it is a key of scatter", or nothing if no experiment has it.
std::string owners_of_key(const std::string& key);

}  // namespace mpibench::scenario
