#include "run/manifest.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "device/device.hpp"
#include "run/build_info.hpp"
#include "run/idle_settings.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "system/clock.hpp"
#include "system/host.hpp"
#include "system/mpi/device_pointers.hpp"
#include "system/mpi/library.hpp"
#include "system/processors.hpp"

namespace mpibench::run {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json to_json(const Value& value) {
  if (value.is_table()) {
    Json object = Json::object();
    for (const Value& member : value.members()) object[member.key()] = to_json(member);
    return object;
  }
  if (value.is_list()) {
    Json array = Json::array();
    for (const Value& item : value.items()) array.push_back(to_json(item));
    return array;
  }
  if (value.is_text()) return value.text();
  return Json::parse(value.compact());
}

Json resolved_scenario(const scenario::Plan& plan) {
  Json all = Json::array();
  for (const scenario::PlannedSeries& series : plan.series) {
    Json& entry = all.emplace_back(Json{{"scenario", series.scenario},
                                        {"scenario_hash", series.scenario_hash},
                                        {"benchmark", series.benchmark},
                                        {"experiment", series.experiment->name},
                                        {"ranks", series.ranks},
                                        {"parameters", to_json(series.parameters)}});
    for (const auto& method : series.methods) entry["methods"].push_back(method.name);
    for (const scenario::PlannedPoint& point : series.points) entry["bytes"].push_back(point.bytes);
  }
  return all;
}

/// The manifest's keys on MPI's settings.
Json settings_of(const std::optional<mpi::LibrarySettings>& library, std::int64_t ranks,
                 std::int64_t nodes) {
  results::Pairs variables, changed;
  std::map<std::string, results::Pairs> value_names;
  const auto note_names = [&](const std::string& name) -> const results::Pairs& {
    static const results::Pairs none;
    if (!library || !library->variables.contains(name)) return none;
    for (const auto& [choice, number] : library->variables.at(name).choices)
      value_names[name].try_emplace(number, choice);
    return value_names.contains(name) ? value_names.at(name) : none;
  };
  for (const auto& [name, value] : environment()) {
    if (is_tuning_variable(name))
      variables[name] = public_value(name, value, note_names(setting_name(name)));
  }
  if (!library)
    return {{"tuning_variables", variables},
            {"mpi_settings", nullptr},
            {"idle_settings", Json::object()}};
  for (const auto& entry : library->defaults_of_changed) {
    const std::string& name = entry.first;
    const mpi::ControlVariable& variable = library->variables.at(name);
    if (is_tuning_variable(name) || is_tuning_variable("OMPI_MCA_" + name))
      changed[name] = public_value(name, variable.as_name(variable.value), note_names(name));
  }
  return {{"tuning_variables", variables},
          {"mpi_settings", changed},
          {"idle_settings", idle_settings(given_settings(*library), *library, ranks, nodes)},
          {"value_names", value_names}};
}

std::vector<std::string> command_line() {
  auto words = split(read_file("/proc/self/cmdline", 64 << 20), '\0');
  if (!words.empty()) words.pop_back();
  return public_command(words);
}

}  // namespace

std::string make_manifest(const LaunchContext& launch,
                          const std::optional<mpi::LibrarySettings>& library) {
  const auto hosts = launch.world.gather(system::host_name());
  const auto cpus = launch.world.gather(system::processors().allowed_cpus);
  const auto devices = launch.world.gather(device::local().address);
  if (launch.world.rank() != 0) return {};
  std::vector<RankPlace> places(hosts.size());
  for (size_t rank = 0; rank < hosts.size(); ++rank)
    places[rank] = {hosts[rank], cpus[rank], devices[rank]};
  results::Row columns = launch.columns;
  columns.nodes = launch.topology.machine.nodes;
  return manifest_of(columns, launch.options, places, library, launch.plan);
}

std::string manifest_of(const results::Row& columns, const Options& options,
                        const std::vector<RankPlace>& places,
                        const std::optional<mpi::LibrarySettings>& library,
                        const scenario::Plan& plan) {
  Json ranks = Json::array();
  for (const auto& [host, cpus, device] : places) {
    ranks.push_back({{"rank", ranks.size()}, {"host", host}, {"cpus", cpus}});
    if (!device.empty()) ranks.back()["device"] = device;
  }
  Json manifest{
      {"schema", columns.schema},
      {"run_id", columns.run_id},
      {"timestamp", columns.timestamp},
      {"version", build_info.version},
      {"commit", build_info.commit},
      {"compiler", build_info.compiler},
      {"compiler_flags", build_info.flags},
      {"command_line", command_line()},
      {"seed", columns.seed.empty() ? Json() : Json::parse(columns.seed)},
      {"tags", options.tags},
      {"system", columns.system},
      {"mpi_library", columns.mpi_library},
      {"mpi_description", mpi::library_description()},
      {"mpi_file", mpi::library_file()},
      {"thread_level", columns.thread_level},
  };
  if (const auto job = system::scheduler_job())
    manifest["job"] = {{"id", job->id}, {"partition", job->partition}};
  manifest.update(settings_of(library, std::ssize(places), columns.nodes));
  manifest.update({
      {"cpu", system::cpu_model()},
      {"kernel", system::kernel_version()},
      {"device", device::local().name},
      {"device_driver", device::local().driver},
      {"device_path", device::local().lacking ? "" : mpi::device_path()},
      {"timer",
       {{"clock", "CLOCK_MONOTONIC"},
        {"source", system::clock_source()},
        {"cost_ns", std::round(system::clock_cost() * 1e9)}}},
      {"warnings", split(columns.warnings, ';')},
      {"nodes", columns.nodes},
      {"ranks", ranks},
      {"scenario", resolved_scenario(plan)},
  });
  return dump(manifest);
}

bool is_manifest(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return json.contains("run_id") && json.contains("mpi_library");
}

std::string add_resumed_manifest(const std::string& earlier, const std::string& manifest) {
  Json first = Json::parse(earlier, nullptr, false);
  if (!first.is_object()) return manifest;
  if (!first["resumed"].is_array()) first["resumed"] = Json::array();
  first["resumed"].push_back(Json::parse(manifest));
  return dump(first);
}

}  // namespace mpibench::run
