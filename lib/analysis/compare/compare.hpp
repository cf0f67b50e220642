#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/change.hpp"
#include "analysis/compare/pairs.hpp"
#include "analysis/sessions.hpp"
#include "support/error.hpp"

namespace mpibench::analysis::compare {

/// Worst first.
enum class Verdict { regressed, improved, inconclusive, unchanged };
std::string_view name_of(Verdict verdict);

/// A point that has times on both sides.
struct Finding {
  results::RowKey key;
  size_t baseline_launches = 0, candidate_launches = 0;
  double baseline_us = 0, candidate_us = 0;
  Verdict verdict = Verdict::inconclusive;
  /// The one of `raw` and `adjusted` that the verdict rests on.
  Figure figure;
  Figure raw;
  std::optional<Figure> adjusted;
  /// The change's p-value, corrected for the number of points. Empty with too few launches.
  std::optional<double> p_value;
  /// Slower, but in a launch or two that met the machine in a state that the baseline never did.
  bool rose_with_probes = false;
  /// Whether `figure` is the adjusted one.
  bool is_adjusted = false;
  /// Launches that were left out, since they lie far from all others.
  std::uint32_t strays = 0;
  std::int64_t asked_bytes = 0;
};

/// A point that one side lacks, or that did not give a time in every launch.
struct Gap {
  /// Worst first. The first three are the candidate's status.
  enum class Kind { invalid, failed, skipped, missing, added };

  results::RowKey key;
  Kind kind = Kind::missing;
  std::string note;
  /// Whether it keeps the gate from passing. A missing point leaves it undecided.
  bool fails_gate = false;
  std::int64_t asked_bytes = 0;

  /// Whether the baseline timed it, and the candidate did not try to.
  bool is_lost() const { return kind == Kind::skipped || kind == Kind::missing; }
};
std::string_view name_of(Gap::Kind kind);

/// Why a comparison that found nothing wrong still can't pass.
enum class Doubt {
  none,
  too_few_launches,
  same_launches,
  nothing_timed,
  machine_changed,
  missing_points,
  untested_change,
  thread_levels,
  idle_settings,
  cut_short,
  side_changed,
  disturbed
};

struct SideSummary {
  size_t launches = 0;
  std::vector<std::string> tags;
  Sessions sessions;
  /// The settings that only this side was given, and that did nothing.
  std::vector<results::IdleSetting> idle_settings;
};

struct Comparison {
  Criteria criteria;
  SideSummary baseline, candidate;
  /// Launches that were given on both sides.
  size_t shared_launches = 0;
  std::vector<Difference> differences;
  bool mixed_tools = false;
  std::vector<ProbeShift> moved_probes;
  /// Worst first.
  std::vector<Finding> points;
  std::vector<Gap> gaps;
  /// How many points the baseline timed. Sizes that `refine` added count only among `points`.
  size_t baseline_points = 0;
  /// How many launches each side needs for a verdict on this many points.
  size_t launches_needed = 0;
  Doubt doubt = Doubt::none;
  /// Whether the sides took turns.
  bool paired = false;
  /// Whether the sides were launched at different times, and not alternately as by `ab`.
  bool apart = false;

  /// Whether each session counts as one observation, in place of each launch.
  bool goes_by_sessions() const { return has_sessions() && sessions() >= fewest_sessions; }
  /// Whether the sides may differ by what the machine did between their sessions, unnoticed.
  bool has_too_few_sessions() const { return has_sessions() && sessions() < fewest_sessions; }
  size_t sessions() const { return baseline.sessions.size() + candidate.sessions.size(); }
  bool has_sessions() const {
    return apart && (baseline.sessions.groups_launches() || candidate.sessions.groups_launches());
  }

  bool machine_changed() const { return !moved_probes.empty() || doubt == Doubt::machine_changed; }
  size_t count(Verdict verdict) const;
  /// How many points had enough launches on both sides to be tested.
  size_t tested_points() const;
  /// Of the points that were not found to have regressed, the one with the median upper bound and
  /// the one with the highest: how large a slowdown could hide. Null if none has an interval.
  std::pair<const Finding*, const Finding*> blind_spots() const;
  ExitCode exit_code() const;
};

/// With this many launches on one side, a single launch is enough on the other.
constexpr size_t launches_against_one = 20;

/// Gives the findings for the points that have times on both sides.
using Judge = std::function<void(const std::vector<Pair>&, Comparison&)>;

/// All of a comparison but the statistics, which `judge` adds.
Comparison compare_by(const Judge& judge, Dataset baseline, Dataset candidate,
                      const Criteria& criteria);
/// For sides that were launched to test a change: if no time moved, and a setting of the candidate
/// did nothing, then that change was not tested.
void doubt_idle_settings(Comparison& comparison);
bool within(const Figure& figure, double threshold);

/// Whether the thread level is a change to be judged, as it may be in `ab`.
enum class ThreadLevels { must_agree, may_differ };

/// Throws InputError if the sides have no point in common.
Comparison compare(Dataset baseline, Dataset candidate, const Criteria& criteria,
                   ThreadLevels levels = ThreadLevels::must_agree);

/// What to do where the sides' rows differ in `params` since a default has changed.
constexpr std::string_view other_defaults_remedy =
    "rows that were measured with other defaults are never matched. Measure the baseline again, or "
    "give the candidate the keys of the baseline's `params`, as a scenario of version 1 does";

}  // namespace mpibench::analysis::compare
