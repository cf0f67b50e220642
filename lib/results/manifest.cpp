#include "results/manifest.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "results/descriptions.hpp"
#include "results/settings.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t largest_manifest = 256 << 20;

/// The sets of CPUs that ranks are bound to, whichever hosts they are on.
std::string binding_of(const Json& ranks) {
  std::set<std::string> seen;
  std::vector<std::string> bindings;
  for (const Json& rank : ranks) {
    const auto cpus = rank.at("cpus").get<std::string>();
    if (seen.insert(cpus).second) bindings.push_back(cpus);
  }
  return join(bindings, " ");
}

Value value_of(const Json& json, const std::string& key, int depth = 0) {
  if (depth > 128) throw InputError("is nested too deeply");
  if (json.is_string()) return Value(json.get<std::string>(), key);
  if (!json.is_structured())
    return json.is_boolean() ? Value(json.get<bool>(), key) : Value(json.get<std::int64_t>(), key);
  std::vector<Value> parts;
  for (const auto& part : json.items())
    parts.push_back(value_of(part.value(), part.key(), depth + 1));
  return json.is_array() ? Value(std::move(parts), key)
                         : Value(Value::Members{std::move(parts)}, key);
}

/// Release 0.1.0 stored values as they were, and Open MPI 5's garbage with them.
Setup::Values public_values(const Json& stored, std::map<std::string, Setup::Values> value_names) {
  auto values = stored.get<Setup::Values>();
  std::erase_if(values, [](const auto& setting) {
    const std::string& name = setting.first;
    return names_a_credential(name) || name == "pml_ucx_multi_send_nb" || name == "mpi_ft_verbose";
  });
  for (auto& [name, value] : values)
    value = public_value(name, value, value_names[setting_name(name)]);
  return values;
}

Setup setup_from(const Json& json) {
  Setup setup;
  setup.value_names = json.value("value_names", setup.value_names);
  setup.settings = public_values(json.at("tuning_variables"), setup.value_names);
  if (json.contains("idle_settings"))
    setup.idle_settings = json.at("idle_settings").get<Setup::Values>();
  auto words = public_command(json.value("command_line", std::vector<std::string>()));
  for (std::string& word : words) word = word == hidden_text ? word : shell_word(word);
  setup.command = join(words, " ");
  for (const char* key : {"cpu", "kernel", "compiler"}) setup.settings[key] = json.value(key, "");
  for (const char* key : {"device", "device_driver", "device_path"}) {
    if (!json.value(key, "").empty()) setup.settings[key] = json.value(key, "");
  }
  setup.settings["binding"] = binding_of(json.at("ranks"));
  if (json.value("mpi_settings", Json()).is_object())
    setup.mpi_settings = public_values(json.at("mpi_settings"), setup.value_names);
  return setup;
}

Manifest manifest_from(const Json& json) {
  Manifest manifest{json.at("run_id").get<std::string>(), setup_from(json)};
  for (const Json& series : json.value("scenario", Json::array())) {
    manifest.descriptions.merge(
        describe_long_lists(value_of(series.value("parameters", Json::object()), "")));
    auto& keys =
        manifest.scenarios[series.value("scenario_hash", "")][series.value("benchmark", "")];
    const auto add = [&](const std::string& key, const Json& value) {
      keys[key].insert(value.is_string() ? value.get<std::string>() : value.dump());
    };
    const Json parameters = series.value("parameters", Json::object());
    for (const auto& parameter : parameters.items()) add(parameter.key(), parameter.value());
    for (const Json& method : series.value("methods", Json::array())) add("methods", method);
    for (const Json& bytes : series.value("bytes", Json::array())) add("sizes", bytes);
  }
  return manifest;
}

}  // namespace

std::optional<Manifest> manifest_beside(const std::string& result_file) {
  const auto path = std::filesystem::path(result_file).replace_extension(".json");
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return std::nullopt;
  try {
    Manifest manifest = manifest_from(Json::parse(read_file(path, largest_manifest)));
    note_input(path);
    return manifest;
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace mpibench::results
