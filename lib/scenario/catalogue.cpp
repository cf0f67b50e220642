#include "scenario/catalogue.hpp"

#include "results/params.hpp"
#include "scenario/measure_keys.hpp"
#include "scenario/overrides.hpp"
#include "scenario/resolve.hpp"
#include "support/toml/toml.hpp"
#include "system/placement.hpp"

namespace mpibench::scenario {
namespace {

/// Goes the way of `--experiment NAME --set KEY=VALUE...`, so that it agrees with that command.
bool command_takes_sizes(const std::string& experiment, const results::Params& params) {
  std::vector<std::string> overrides;
  for (const auto& [key, value] : params.pairs())
    overrides.push_back(results::format_pairs({{key, value}}));
  try {
    std::vector<Document> documents{document_for_experiment(experiment)};
    Files files{.leaves_pipes = true};
    apply_overrides(overrides, documents, files);
    return takes_sizes(documents.front().benchmarks.front());
  } catch (const InputError&) {
    return true;  // the keys are another tool's, or another version's
  }
}

results::Declared declaration_of(const Experiment& experiment) {
  results::Declared declared{experiment};
  for (const MethodEntry& method : experiment.methods) {
    declared.methods.push_back({method.name, method.role == Role::reference,
                                method.role == Role::new_layout,
                                method.idiom != nullptr ? method.idiom : ""});
  }
  std::ranges::copy(measure_keys(experiment.standard), std::back_inserter(declared.parameters));
  Value fallbacks;
  for (const Parameter& key : declared.parameters) {
    if (key.fallback.empty()) continue;
    const Value value = key.canonical(parse_flag_value(key.fallback, key.name, experiment.name));
    value.flatten(key.name, declared.defaults);
    fallbacks.set(key.name, value);
  }
  declared.takes_sizes = std::bind_front(command_takes_sizes, experiment.name);
  declared.measures_links = system::has_many_teams(experiment.team(fallbacks));
  declared.is_bisection = [&experiment](const results::Params& params) {
    try {
      const Value values = catalogue().of(experiment.name).values(params);
      return experiment.team(values).kind == TeamRequest::Kind::bisection;
    } catch (const InputError&) {
      return false;  // an edited row must not cost the results around it
    }
  };
  return declared;
}

results::Catalogue make_catalogue() {
  results::Catalogue all;
  for (const Experiment* experiment : all_experiments())
    all.experiments.emplace(experiment->name, declaration_of(*experiment));
  all.unknown.parameters = measure_keys(true);
  for (Parameter key : {seed_parameter(""), exchange_parameter(), ranks_per_node_parameter(),
                        spread_parameter(), pairs_per_node_parameter(), nodes_parameter()}) {
    key.preferred = nullptr;
    all.unknown.parameters.push_back(std::move(key));
  }
  return all;
}

}  // namespace

const results::Catalogue& catalogue() {
  static const results::Catalogue all = make_catalogue();
  return all;
}

}  // namespace mpibench::scenario
