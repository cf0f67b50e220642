#include "tune/facts.hpp"

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace mpibench::tune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, exported, is_known, value, description, choices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, ranks, nodes, mpi_library, variables, defaults, rules,
                                   disagreements, eager_bytes, ignoring_rules)

const Variable& Facts::variable(const std::string& name) const {
  static const Variable blank;
  return variables.contains(name) ? variables.at(name) : blank;
}

std::string as_json(const Facts& facts) {
  return nlohmann::json(facts).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Facts facts_from_json(const std::string& text) try {
  return nlohmann::json::parse(text).get<Facts>();
} catch (const nlohmann::json::exception& error) {
  throw RunError(std::string("`mpibench settings` wrote something else: ") + error.what());
}

}  // namespace mpibench::tune
