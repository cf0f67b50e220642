#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "results/settings.hpp"
#include "stats/shift.hpp"

namespace mpibench::analysis {

/// What counts as a change, for `compare` and `history`.
struct Criteria {
  /// The least relative change that matters.
  double threshold = 0.05;
  /// The chance of any false alarm, over all points.
  double false_alarms = 0.02;
  /// Whether a gate may pass though points that once had a time are now skipped or missing.
  bool allow_lost = false;
};

/// Times as the statistics take them: logarithms, so that shifts are ratios.
struct LogTimes {
  std::vector<double> times;
  /// The machine's jumps of state, and the readings of the probes that ran in every launch.
  std::vector<stats::Covariate> probes;

  explicit LogTimes(std::span<const Result> timings);

  /// Takes these launches out, which are in ascending order, and moves `split` to match.
  void remove(const std::vector<size_t>& launches, size_t& split);
};

/// The evidence that times rose, or that they fell.
struct Evidence {
  /// For this point alone.
  double p_value = 1;
  /// Whether it comes from the adjusted times.
  bool adjusted = false;
};

/// How one point's time differs between two groups of launches.
struct Change {
  stats::Shift raw;
  /// The shift with the probes' effect taken out. Empty without probes, or with too few launches.
  std::optional<stats::Shift> adjusted;
  Evidence slower;
  Evidence faster;
  /// How many launches were left out of either figure, since they lie far from all others.
  size_t strays = 0;

  const stats::Shift& best() const { return adjusted ? *adjusted : raw; }
  const stats::Shift& behind(const Evidence& evidence) const {
    return evidence.adjusted ? *adjusted : raw;
  }
};

/// Compares timings[split...] with those before. Evidence counts only for a shift beyond the
/// threshold, and only if the groups are so far apart that luck has at most the chance `overlap`.
Change measure_change(std::span<const Result> timings, size_t split, double threshold,
                      double overlap);

/// The `overlap` for groups that were chosen beforehand, and not by a search.
double usual_overlap(size_t first, size_t second);

/// A relative change of time: 0.2 is 20% slower.
struct Figure {
  double change = 0;
  /// The 95% interval, for this point alone. One launch a side gives none.
  std::optional<double> low, high;
};

Figure figure_of(const stats::Shift& shift);

double median_time(std::span<const Result> timings);

/// A probe that reads differently in two groups of launches. 0 stands for one that did not run.
struct ProbeShift {
  std::string probe;
  double before = 0;
  double after = 0;
};

/// Each launch's median probes over its points; its `median_us` is unused.
std::vector<Result> machine_states(const Dataset& dataset);

/// The probes that show that the machine changed between the two groups.
std::vector<ProbeShift> moved_probes(std::span<const Result> before, std::span<const Result> after);

}  // namespace mpibench::analysis
