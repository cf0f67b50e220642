#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tune/rules.hpp"

namespace mpibench::tune {

/// Indices into a workload's rows.
using Rows = std::vector<size_t>;

/// One thing to try: a value of a setting, or an algorithm for some sizes of a collective.
struct Change {
  struct Rule {
    int ranks = 0;
    /// As the library counts them.
    SizeRange sizes;
    Rules::Choice choice;
  };

  /// What it changes: a variable's name, a collective's, or `library_defaults`. The changes of one
  /// subject count as one setting.
  std::string subject;
  /// "UCX_RNDV_THRESH=9216", or "allreduce by ring".
  std::string label;
  std::map<std::string, std::string> variables = {};
  /// For Open MPI's rules file. The subject is then the collective.
  std::optional<Rule> rule = {};
  /// In a point's bytes, for messages.
  SizeRange sizes = {};
  /// The rows that it can affect; all of them if this is empty.
  Rows rows = {};
  bool may_change_digits = false, lowers_eager_limit = false;
};

constexpr const char* library_defaults = "the library's defaults";

/// Changes to the environment as it stands. The baseline has none.
using Candidate = std::vector<Change>;

Candidate joined(Candidate first, const Candidate& second);
Candidate only(Candidate candidate, const std::string& subject);
Candidate without(Candidate candidate, const std::string& subject);
/// In the order of their first changes.
std::vector<std::string> subjects_of(const Candidate& candidate);
/// "A=1; allreduce by ring from 3 KiB to 48 KiB".
std::string describe(const Candidate& candidate);

/// A collective's rows for which one algorithm has to be chosen. Two such choices share no row.
struct AlgorithmChoice {
  Rows rows;
  std::vector<Change> options;
};

}  // namespace mpibench::tune
