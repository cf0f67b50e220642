#include "scenario/document.hpp"

#include <fmt/format.h>

#include "scenario/measure_keys.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::scenario {
namespace {

constexpr std::int64_t current_version = 2;
constexpr size_t max_name_bytes = 500;

void check_measure_table(const Value& table) {
  std::vector<std::string> names;
  for (const Parameter& key : measure_keys()) names.push_back(key.name);
  table.allow_only(names);
  // Checked here too, since a benchmark may override them all.
  for (const Parameter& key : measure_keys()) {
    if (const Value* written = table.find(key.name)) {
      for (const Value& value : written->items()) key.canonical(value);
    }
  }
}

const Experiment& experiment_of(const Value& table) {
  if (table.find("experiment") == nullptr) {
    // A misspelt key is a better thing to report than the gap that it leaves.
    std::vector<std::string> any_key = benchmark_keys();
    for (const Experiment* experiment : all_experiments()) {
      for (const Parameter* key : parameters_of(*experiment)) any_key.push_back(key->name);
    }
    table.allow_only(any_key);
  }
  return find_experiment(table.at("experiment"));
}

Benchmark read_benchmark(Value table, const Value& measure) {
  const Experiment& experiment = experiment_of(table);
  std::vector<std::string> keys = benchmark_keys();
  for (const Parameter* parameter : parameters_of(experiment)) keys.push_back(parameter->name);
  for (const Value& member : table.members()) {
    if (std::ranges::count(keys, member.key()) > 0) continue;
    const std::string owners = owners_of_key(member.key());
    // A slip for one of its own keys, as `type` for `types`, may be another's key too.
    if (!owners.empty())
      Value(false, experiment.name, member.place())
          .fail(unknown_name("key", member.key(), keys) + owners);
  }
  table.allow_only(keys);
  for (const Value& shared : measure.members()) {
    if (table.find(shared.key()) == nullptr) table.set(shared.key(), shared);
  }
  if (const Value* ignored = table.find("ignore_set")) {
    for (const Value& key : ignored->items()) key.choice(keys);
  }
  const Value* name = table.find("name");
  if (name != nullptr && trim(name->text()).empty()) name->fail("is empty");
  if (name != nullptr && name->text().size() > max_name_bytes)
    name->fail(fmt::format("is longer than the limit of {} bytes", max_name_bytes));
  return {name != nullptr ? std::string(trim(name->text())) : experiment.name, &experiment, table};
}

/// Version 1 had no preferred values.
void migrate_from_version_1(Benchmark& benchmark) {
  for (const Parameter* key : parameters_of(*benchmark.experiment)) {
    if (key->preferred != nullptr && benchmark.table.find(key->name) == nullptr)
      benchmark.table.set(key->name, benchmark.table.with(key->fallback));
  }
}

}  // namespace

std::vector<const Parameter*> parameters_of(const Experiment& experiment) {
  std::vector<const Parameter*> all;
  for (const auto* list : {&experiment.parameters, &measure_keys(experiment.standard)}) {
    for (const Parameter& parameter : *list) all.push_back(&parameter);
  }
  return all;
}

Document read_document(const std::string& path, Files& files) {
  const Value root = parse_toml(files.read(path, max_toml_bytes), path);
  const Value* written = root.find("version");
  const std::int64_t version = written != nullptr ? written->integer(1) : current_version;
  if (version > current_version) {
    written->fail(fmt::format("{} needs a newer mpibench; this one reads up to version {}", version,
                              current_version));
  }
  if (const Value* stray = root.find("experiment")) stray->fail("needs a line [[benchmark]] above");
  root.allow_only({"version", "thread_level", "measure", "benchmark"});
  const Value measure = root.find("measure") != nullptr ? root.at("measure") : Value();
  check_measure_table(measure);

  const std::filesystem::path file(path);
  Document document{file.stem().string()};
  if (const Value* level = root.find("thread_level"))
    document.thread_level = level->with(level->choice(mpi::thread_level_names()));
  if (const Value* tables = root.find("benchmark")) {
    for (const Value& table : tables->items()) {
      document.benchmarks.push_back(
          read_benchmark(with_files_read(table, file.parent_path(), files), measure));
      if (version == 1) migrate_from_version_1(document.benchmarks.back());
    }
  }
  if (document.benchmarks.empty()) root.fail("has no [[benchmark]]");
  return document;
}

Document document_for_experiment(const std::string& name) {
  const Place flag{std::make_shared<const std::string>("--experiment")};
  const Value written(name, "", flag);
  const Experiment& experiment = find_experiment(written);
  return {experiment.name, {{experiment.name, &experiment, Value(Value::Members{}, "", flag)}}};
}

}  // namespace mpibench::scenario
