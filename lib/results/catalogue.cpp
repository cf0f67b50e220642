#include "results/catalogue.hpp"

#include <algorithm>

namespace mpibench::results {

const Parameter& Declared::key(const std::string& key_name) const {
  static const Parameter plain;
  const auto found = std::ranges::find(parameters, key_name, &Parameter::name);
  return found == parameters.end() ? plain : *found;
}

Value Declared::values(const Params& params) const {
  Value table;
  for (const Pairs* pairs : {&defaults, &params.pairs()}) {
    for (const auto& [key_name, text] : *pairs) table.set(key_name, text);
  }
  return table;
}

const Declared& Catalogue::of(const std::string& experiment) const {
  const auto found = experiments.find(experiment);
  return found == experiments.end() ? unknown : found->second;
}

const Catalogue& Catalogue::empty() {
  static const Catalogue none;
  return none;
}

}  // namespace mpibench::results
