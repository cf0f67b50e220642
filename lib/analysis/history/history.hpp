#pragma once

#include <vector>

#include "analysis/change.hpp"

namespace mpibench::analysis::history {

/// A lasting change in one point's time. Points and launches are indices into the dataset.
struct Step {
  size_t point = 0;
  /// The first launch after it, and the range in which that may lie.
  size_t launch = 0, earliest = 0, latest = 0;
  /// The median times of the levels before and after it, each reaching to the neighbouring step.
  double before_us = 0, after_us = 0;
  Figure figure;
  /// Whether the figure is at equal probes, and so not the ratio of the two medians.
  bool is_adjusted = false;
};

/// Steps that happened together.
struct Event {
  /// The first launch after them, and the range in which all of them allow it to lie.
  size_t launch = 0, earliest = 0, latest = 0;
  /// The settings that differ from those of the launch before.
  std::vector<Difference> differences;
  /// Not empty if the machine changed.
  std::vector<ProbeShift> moved_probes;
  /// Worst first.
  std::vector<Step> steps;
};

/// A point that delivered wrong data, or failed, in some launches.
struct Fault {
  size_t point = 0;
  results::Status status = results::Status::invalid;
  size_t launches = 0, first_launch = 0, last_launch = 0;
};

/// With fewer launches, no step could be told from luck.
constexpr size_t fewest_launches = 10;

struct History {
  Criteria criteria;
  Dataset dataset;
  /// Oldest first.
  std::vector<Event> events;
  /// Wrong data first.
  std::vector<Fault> faults;
  /// The launches at which points start a new series, since their thread level is another.
  std::set<std::uint32_t> restarts;

  /// How many points have `fewest_launches`.
  size_t searched_points() const;
};

/// Throws InputError if a launch has no timestamp.
History find_history(Dataset dataset, const Criteria& criteria);

}  // namespace mpibench::analysis::history
