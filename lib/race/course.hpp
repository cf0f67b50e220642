#pragma once

#include <functional>

#include "race/folder.hpp"

namespace mpibench::race {

/// The course of a race: its planned sets, and then those for the points that they left open.
struct Course {
  fs::path folder;
  Index index;
  double timeout = 0;
  bool quiet = false;
  std::function<std::vector<std::string>(const Index&)> find_open_points;

  /// Makes the sets that the index lacks, and reports a failure.
  ExitCode run();
};

}  // namespace mpibench::race
