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

  /// Removes from the file the points to measure again: one that was cut off, and any skipped ones.
  void trim(const std::filesystem::path& path) const;

  /// The `run_id` of the launch's first run. Empty if none of its rows stays.
  std::string first_run() const;
  /// The point's rows. Empty if it still has to be measured.
  Rows at(const std::string& point) const;
  /// The rows of the sizes that refinement added to the series.
  Rows refinements(const scenario::PlannedSeries& series) const;

 private:
  void check_methods(const std::string& place, const scenario::Plan& plan);

  Rows in_order_;
  std::map<std::string, Rows> by_point_;
};

}  // namespace mpibench::run
