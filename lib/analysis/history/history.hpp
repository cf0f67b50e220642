#pragma once

#include <vector>

#include "analysis/change.hpp"
#include "analysis/sessions.hpp"
#include "support/error.hpp"

namespace mpibench::analysis::history {

/// A lasting change in one point's time, sudden or slow. Points and launches are indices into the
/// dataset.
struct Step {
  size_t point = 0;
  /// The first launch after it, and the range in which that may lie. A drift takes the whole range.
  size_t launch = 0, earliest = 0, latest = 0;
  /// The times of the levels before and after it.
  double before_us = 0, after_us = 0;
  Figure figure;
  /// Whether the figure is at equal probes, and so not the ratio of the two times.
  bool is_adjusted = false;
  /// Whether the probes moved with it, and may explain it.
  bool with_machine = false;
};

/// Steps that happened together, or drifts that did.
struct Event {
  /// The first launch after the steps, and the range in which all of them allow it to lie. For
  /// drifts, the range is from their typical start to their typical end.
  size_t launch = 0, earliest = 0, latest = 0;
  /// The settings that differ from those of the launch before, or over the range of the drifts.
  std::vector<Difference> differences;
  /// Not empty if the machine changed.
  std::vector<ProbeShift> moved_probes;
  /// Worst first.
  std::vector<Step> steps;

  /// Whether the probes may explain all of it.
  bool is_the_machines() const;
};

/// A point that delivered wrong data, or failed, in some launches.
struct Fault {
  size_t point = 0;
  results::Status status = results::Status::invalid;
  size_t launches = 0, first_launch = 0, last_launch = 0;
};

/// How the latest session stands against the start of the history.
struct LatestStanding {
  /// For each point, all its steps and drifts together.
  std::vector<double> net_changes;
  /// The points whose net change is over the threshold, and those where it is only with the steps
  /// that the machine may explain.
  std::vector<size_t> slower, slower_with_machine;
  /// The points that deliver wrong data now, or had a time and fail now.
  std::vector<size_t> broken;
  /// The points that had a time, and are now skipped or missing.
  std::vector<size_t> skipped, missing;
  /// How many points ever had a time, and how many of them have one now and could be searched.
  size_t timed = 0, covered = 0;
  ExitCode exit_code = ExitCode::ok;
};

/// With fewer launches, no step could be told from luck.
constexpr size_t fewest_launches = 10;

struct History {
  Criteria criteria;
  Dataset dataset;
  /// What counts as one observation: each session if there are enough, or else each launch.
  Sessions observations;
  /// Whether there are several sessions, but so few that each launch had to count by itself.
  bool has_too_few_sessions = false;
  /// Oldest first.
  std::vector<Event> events, drifts;
  /// Wrong data first.
  std::vector<Fault> faults;
  /// The launches at which points start a new series, since their thread level is another.
  std::set<std::uint32_t> restarts;
  /// For each point, whether it has enough observations.
  std::vector<bool> searched;
  LatestStanding standing;

  size_t searched_points() const;
};

/// Throws InputError if a launch has no timestamp.
History find_history(Dataset dataset, const Criteria& criteria);

}  // namespace mpibench::analysis::history
