#pragma once

#include <string>
#include <vector>

#include "scenario/experiment.hpp"
#include "scenario/files.hpp"

namespace mpibench::scenario {

/// A benchmark as written, with [measure] and `--set` folded into its table. Its keys are known.
struct Benchmark {
  std::string name;
  const Experiment* experiment;
  Value table;
};

/// A scenario before its sweeps are expanded.
struct Document {
  std::string name;
  std::vector<Benchmark> benchmarks;
  std::optional<Value> thread_level = {};
};

/// The experiment's parameters, then the measure keys.
std::vector<const Parameter*> parameters_of(const Experiment& experiment);

Document read_document(const std::string& path, Files& files);
/// A scenario of one benchmark, with every key at its default.
Document document_for_experiment(const std::string& name);

}  // namespace mpibench::scenario
