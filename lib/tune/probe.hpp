#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tune/facts.hpp"

// What `mpibench settings` does under the launcher. Each function starts and ends MPI, and only
// rank 0 gets an answer.
namespace mpibench::tune {

/// Reads these variables and those of the table on every rank, and finds the eager limits.
std::optional<Facts> probe_settings(std::vector<std::string> names, bool with_defaults);

/// Finds out whether Open MPI follows a rule for exactly each of these calls, which are written
/// "allreduce,3,4096": the operation, its ranks, and the bytes of a point.
std::optional<Facts> probe_rules(const std::vector<std::string>& texts);

}  // namespace mpibench::tune
