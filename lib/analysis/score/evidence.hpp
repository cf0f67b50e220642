#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/contest.hpp"
#include "analysis/score/spec.hpp"

namespace mpibench::analysis {

using results::Site;

/// What a row ran on. 0 where it is not recorded, or is left out of account.
struct JobSize {
  std::int64_t nodes = 0, ranks = 0;

  std::strong_ordering operator<=>(const JobSize&) const = default;
};

/// One of the measurements that a spec's point selects, identified alike on all systems.
struct Part {
  /// Leaves out a link's pair of hosts, since all pairs are one part, judged by the worst; and the
  /// keys that only choose ranks, since the rank counts themselves are compared.
  std::string params;
  std::int64_t bytes = 0;
  std::string method;
  JobSize job;

  static constexpr std::int64_t any_size = -1;

  std::strong_ordering operator<=>(const Part&) const = default;
};

/// The part for a reader, without what all of these parts have in common. Nothing if that is all.
std::optional<Part> told_apart(Part part, const std::set<Part>& all);

/// How a point's rows are sorted into parts, and the parts that each system has to have.
struct Parts {
  /// What a part's `job` holds: nothing, unless a system has several sizes. A `sweep` is one of
  /// rank counts within a launch.
  enum class By { nothing, sweep, ranks, nodes };
  By by = By::nothing;
  std::set<Part> wanted;
  /// Whether a run counts that never got to them, in a job of any size.
  bool in_every_job = false;

  bool spans_jobs() const { return by == By::ranks || by == By::nodes; }
  static JobSize job_of(const results::Row& row, By by) {
    return {by == By::nodes ? row.nodes : 0, by == By::ranks || by == By::sweep ? row.ranks : 0};
  }
};

/// Whether `import` wrote the row for a run that printed no figures. It is of no size.
bool stands_for_failed_run(const results::Row& row);

/// Intel's suite repeats a test on ever more of a job's ranks. Only the last table is selected,
/// unless the point names its ranks.
std::vector<const Result*> selected(const Site& site, const SpecPoint& point);

using ByPart = std::map<Part, std::vector<const Result*>>;
/// What the point selects at the site, measured or not.
ByPart by_part(const Site& site, const SpecPoint& point, Parts::By by,
               const results::Catalogue& catalogue);

std::set<Part> parts_in(const ByPart& found);

Parts::By what_varies(const SpecPoint& point, std::span<const Site> sites,
                      const results::Catalogue& catalogue);

/// Wanted is what the reference ran, or failing that, what any system ran. Of jobs of several
/// sizes, only those that all systems ran.
Parts parts_of(const SpecPoint& point, std::span<const Site> sites, const Site* reference,
               const results::Catalogue& catalogue);

/// One launch's figure, and where to look for it.
struct LaunchFigure {
  LaunchFigure(const Result& result, const Metric& metric, const Dataset& dataset);

  const results::Row* row;
  double value;
  /// The log that it was imported from, or else the result file.
  std::string file;
  /// What tells its part from the others, if the point has several.
  std::optional<Part> part;
};

/// An imported run that lacks a size.
struct Unfinished {
  enum class Kind { failed, ends_before, starts_after, skips, too_few_ranks };
  Kind kind = Kind::failed;
  /// Its first row if it starts after the size, and otherwise its last.
  LaunchFigure edge;
};

/// Why a system has no figure for a point. A gap in one launch is enough: leaving out a bad
/// launch's row would otherwise improve the result.
struct Shortfall {
  enum class Kind {
    missing,
    missing_in_some,
    unfinished,
    other_settings,
    other_team,
    not_ok,
    no_metric
  };
  Kind kind = Kind::missing;
  /// The row that is not ok, lacks the metric, or was run in the part's place.
  const results::Row* row = nullptr;
  std::int64_t lacking = 0, due = 0;
  const Metric* metric = nullptr;
  /// What tells the part that has no figure from the others, if the point has several.
  std::optional<Part> part;
  /// The files of the launches that are at fault.
  std::set<std::string> files = {};
  std::vector<Unfinished> runs = {};
};

/// What one system shows for one point.
struct Showing {
  /// For each part, the worst row of each launch, in order. Empty with a `gap`.
  ByPart parts;
  std::optional<Shortfall> gap;
};

Showing showing_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                   const Parts& parts, const Metric& metric);

/// Of the results that have the metric, the worst of each launch, in the order of the launches.
std::vector<const Result*> worst_of_each_launch(std::span<const Result* const> results,
                                                const Metric& metric);

std::vector<double> costs_of(std::span<const Result* const> results, const Metric& metric);

}  // namespace mpibench::analysis
