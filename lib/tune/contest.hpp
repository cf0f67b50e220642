#pragma once

#include <functional>

#include "stats/shift.hpp"
#include "tune/workload.hpp"

namespace mpibench::tune {

/// The time of a search, in seconds from its start.
struct Pace {
  std::function<double()> now;
  std::function<void(const std::string&)> show_progress;
  /// A contest ends at `until`, or at the latest at `limit` if it has too few sets by then.
  double until = 0, limit = 0;

  /// Gives the next contests this share of the time that is left.
  void allow(double share) { until = now() + share * (limit - now()); }
};

/// Sets of launches in which some candidates meet one reference.
class Contest {
 public:
  /// With fewer sets, an entry counts as not measured.
  static constexpr size_t fewest_sets = 3;

  struct Entry {
    explicit Entry(Candidate its_changes, bool replaces = false)
        : changes(std::move(its_changes)), replaces_reference(replaces) {}

    /// On top of the reference, unless `replaces_reference`.
    Candidate changes;
    bool replaces_reference;
    std::vector<Logs> sets;
    std::optional<std::string> rejection;
    /// Set by whoever sees that more sets would not matter.
    bool is_settled = false;

    bool is_measured() const { return !rejection && sets.size() >= fewest_sets; }
  };

  Contest(Workload& workload, Candidate reference, Rows rows)
      : workload_(workload), reference_(std::move(reference)), rows_(std::move(rows)) {}

  /// Goes on without the entries that are rejected. Throws Rejection if the reference fails, and
  /// Interrupted. `after_set` may settle entries.
  void run(size_t most_sets, const Pace& pace, const std::string& title,
           const std::function<void()>& after_set = {});

  /// The log of an entry's time over the reference's, at these rows or at all of the contest's.
  stats::Shift shift(const Entry& entry, const Rows& rows) const;
  stats::Shift shift(const Entry& entry) const { return shift(entry, rows_); }

  std::vector<Entry> entries;

 private:
  Candidate candidate_of(const Entry& entry) const;
  std::vector<Entry*> open_entries();
  void admit(const Pace& pace);

  Workload& workload_;
  Candidate reference_;
  Rows rows_;
};

/// Whether the time fell by this share at least, with an interval that excludes no change.
bool is_clear_gain(const stats::Shift& shift, double least, double confidence = 0.95);

}  // namespace mpibench::tune
