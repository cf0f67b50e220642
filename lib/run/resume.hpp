#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "run/launch.hpp"
#include "run/rows.hpp"

namespace mpibench::run {

/// The system of the file's first row. A requeued job may have landed on another host.
std::optional<std::string> system_in(const std::filesystem::path& path);

/// What earlier launches left in a CSV that this one goes on with.
class EarlierRows {
 public:
  EarlierRows() = default;
  /// Refuses a file that was measured in any other way. Changes nothing.
  EarlierRows(const std::filesystem::path& path, const LaunchContext& launch);

  /// Takes out of the file what is to be done again: a point cut off, and those that were skipped.
  void trim(const std::filesystem::path& path) const;

  /// The `run_id` of the launch's first run. Empty if none of its rows stays.
  std::string first_run() const;
  /// None if the point is still to do.
  Rows at(const std::string& point) const;
  /// Those that were added to a series to find crossovers.
  Rows refinements(const scenario::PlannedSeries& series) const;

 private:
  void check_methods(const std::string& place, const scenario::Plan& plan);

  Rows in_order_;
  std::map<std::string, Rows> by_point_;
};

}  // namespace mpibench::run
