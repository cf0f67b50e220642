#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "system/mpi/settings.hpp"

namespace mpibench::tune {

/// One setting, as rank 0 of a launch sees it.
struct Variable : mpi::ControlVariable {
  /// What the environment says, which may be nothing.
  std::string exported;
  /// Whether MPI_T shows it. Only then is the control variable filled in.
  bool is_known = false;

  bool is_at(const std::string& text) const {
    return exported == text || (is_known && value == as_number(text));
  }
};

/// What `mpibench settings` finds out in one launch, without timing anything.
struct Facts {
  int ranks = 0, nodes = 0;
  std::string mpi_library;
  /// By their names in the environment.
  std::map<std::string, Variable> variables;
  /// The library's defaults for the variables that are not at them, if these were asked for.
  std::map<std::string, std::string> defaults;
  /// The text of Open MPI's rules file, if it has one that it uses.
  std::string rules;
  /// For each variable that some rank sees otherwise than rank 0: such a rank's host. The rules
  /// count as `rules_text`.
  std::map<std::string, std::string> disagreements;
  /// About the largest message that is sent before its receive is posted: within rank 0's node, and
  /// from there to another. 0 where there is no such pair of ranks.
  std::array<std::int64_t, 2> eager_bytes{};
  /// Of the calls that were asked about: the operations for which some rule was not followed.
  std::set<std::string> ignoring_rules;

  /// A blank one if it was not asked about.
  const Variable& variable(const std::string& name) const;
};

constexpr const char* rules_text = "the rules file";

std::string as_json(const Facts& facts);
/// Throws RunError.
Facts facts_from_json(const std::string& text);

}  // namespace mpibench::tune
