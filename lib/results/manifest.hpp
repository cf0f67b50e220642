#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace mpibench::results {

/// A scenario as resolved: by benchmark, the values of each key, `sizes` and `methods` among them.
using ScenarioKeys = std::map<std::string, std::map<std::string, std::set<std::string>>>;

/// What the .json file beside a result file adds to its rows.
struct Manifest {
  std::string run_id;
  /// The binding, CPU, kernel and compiler, and MPI's tuning variables.
  std::map<std::string, std::string> settings;
  /// What MPI_T showed not to be at its default, if the launch could ask.
  std::optional<std::map<std::string, std::string>> mpi_settings;
  /// Words for each hash that stands for a long list in `params`.
  std::map<std::string, std::string> descriptions;
  /// By `scenario_hash`.
  std::map<std::string, ScenarioKeys> scenarios;
};

/// Nothing if the file is absent or is no such manifest: the CSV alone is enough.
std::optional<Manifest> manifest_beside(const std::string& result_file);

}  // namespace mpibench::results
