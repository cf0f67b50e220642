#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace mpibench::results {

/// A scenario as resolved: by benchmark, the values of each key, `sizes` and `methods` among them.
using ScenarioKeys = std::map<std::string, std::map<std::string, std::set<std::string>>>;

/// How a launch was made, as far as its manifest says so and it may be published.
struct Setup {
  using Values = std::map<std::string, std::string>;

  std::string command;
  /// The binding, CPU, kernel and compiler, and MPI's tuning variables.
  Values settings;
  /// What MPI_T showed not to be at its default, if the launch could ask.
  std::optional<Values> mpi_settings;
  /// For the settings whose values have names: the name of each number.
  std::map<std::string, Values> value_names;
  /// The settings that were given and did nothing, each with the cause. Release 0.1.0 didn't look.
  std::optional<Values> idle_settings;
};

/// What the .json file beside a result file adds to its rows.
struct Manifest {
  std::string run_id;
  Setup setup;
  /// Words for each hash that stands for a long list in `params`.
  std::map<std::string, std::string> descriptions;
  /// By `scenario_hash`.
  std::map<std::string, ScenarioKeys> scenarios;
};

/// Nothing if the file is absent or is no such manifest: the CSV alone is enough.
std::optional<Manifest> manifest_beside(const std::string& result_file);

}  // namespace mpibench::results
