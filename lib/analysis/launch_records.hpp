#pragma once

#include <map>
#include <optional>
#include <string>

namespace mpibench::analysis {

/// What the .json file beside a result file adds to its rows.
struct LaunchRecord {
  std::string run_id;
  /// The binding, CPU, kernel and compiler, and MPI's tuning variables.
  std::map<std::string, std::string> settings;
};

/// Nothing if the file is absent or is no such record: the CSV alone is enough.
std::optional<LaunchRecord> record_beside(const std::string& result_file);

}  // namespace mpibench::analysis
