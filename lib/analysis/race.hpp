#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"
#include "analysis/compare/compare.hpp"
#include "results/turns.hpp"

namespace mpibench::analysis {

/// One side of a race.
struct SideResults {
  struct Set {
    std::string run_id;
    results::Turns turns;
  };

  std::string name;
  Dataset dataset;
  std::vector<Set> sets;
  /// The turns of further sets, which have only the points that those left open.
  std::vector<results::Turns> follow_ups = {};
  /// How many sets were planned and not made.
  size_t sets_lacking = 0;
  bool was_resumed = false;
};

/// A race finds smaller changes than `compare` does.
constexpr double default_race_threshold = 0.02;
/// With fewer sets, one odd launch would decide.
constexpr size_t fewest_sets = 5;

struct Race {
  /// A side against the first.
  struct Candidate {
    std::string side;
    compare::Comparison comparison;
    /// The geometric mean over the rows that every set has.
    std::optional<Figure> overall;
  };
  /// The side to use for one method, by size. A compromise's `method` is the side's name.
  struct Choice {
    results::RowKey key;
    std::vector<Compromise> ranges;
  };

  Criteria criteria;
  std::string baseline;
  size_t sets = 0, follow_ups = 0, sets_lacking = 0;
  std::vector<Candidate> candidates;
  std::vector<Choice> choices;

  ExitCode exit_code() const;
};

/// The log of one row's time over the baseline's, from its times in the turns of one set. The n-th
/// turns of all sides ran one after the other, so the machine's state cancels in their ratio.
double change_in_turns(const std::vector<double>& side, const std::vector<double>& baseline);

/// The few rows that more sets could most likely show to be slower, or clear of that.
std::vector<results::RowKey> open_rows(const Race& race);

/// Needs two sides or more. Throws InputError if one has no point in common with the first.
Race judge_race(const std::vector<SideResults>& sides, const Criteria& criteria);

}  // namespace mpibench::analysis
