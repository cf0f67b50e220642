#include <nlohmann/json.hpp>

#include "report/tuning.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace mpibench::analysis {

NLOHMANN_JSON_SERIALIZE_ENUM(Tuning::Trial::Outcome,
                             {{Tuning::Trial::Outcome::no_time, "no_time"},
                              {Tuning::Trial::Outcome::chosen, "chosen"},
                              {Tuning::Trial::Outcome::faster, "faster"},
                              {Tuning::Trial::Outcome::adds_nothing, "adds_nothing"},
                              {Tuning::Trial::Outcome::no_clear_gain, "no_clear_gain"},
                              {Tuning::Trial::Outcome::slower, "slower"},
                              {Tuning::Trial::Outcome::rejected, "rejected"},
                              {Tuning::Trial::Outcome::inactive, "not_in_use"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Tuning::Outcome, {{Tuning::Outcome::not_confirmed, "not_confirmed"},
                                               {Tuning::Outcome::confirmed, "confirmed"},
                                               {Tuning::Outcome::nothing_found, "nothing_found"},
                                               {Tuning::Outcome::out_of_time, "out_of_time"},
                                               {Tuning::Outcome::interrupted, "interrupted"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning::Effect, change, change_low, change_high, sets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning::Trial, setting, measured_on, outcome, effect, note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning::Item, name, effect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning, schema, outcome, workload, mpi_library, file, baseline,
                                   ranks, nodes, settings, effect, points_affected, points, trials,
                                   notes)

}  // namespace mpibench::analysis

namespace mpibench::report {

std::string as_json(const analysis::Tuning& tuning) {
  nlohmann::json json = tuning;
  json["answer"] = answer_of(tuning);
  for (size_t i = 0; i < tuning.points.size(); ++i) {
    json["points"][i]["is_slower"] = tuning.points[i].is_slower();
    json["points"][i]["is_faster"] = tuning.points[i].is_faster();
  }
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

analysis::Tuning read_tuning(const std::string& folder) {
  const std::filesystem::path path = std::filesystem::path(folder) / "tune.json";
  try {
    const auto json = nlohmann::json::parse(read_input(path, 1 << 26));
    if (json.at("schema") != 1) throw InputError(path.string() + ": needs a newer mpibench");
    return json.get<analysis::Tuning>();
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path.string() + ": was not written by `tune`: " + error.what());
  }
}

}  // namespace mpibench::report
