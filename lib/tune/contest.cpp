#include "tune/contest.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stats/welch.hpp"
#include "support/text.hpp"

namespace mpibench::tune {

Candidate Contest::candidate_of(const Entry& entry) const {
  return entry.replaces_reference ? entry.changes : joined(reference_, entry.changes);
}

std::vector<Contest::Entry*> Contest::open_entries() {
  std::vector<Entry*> open;
  for (Entry& entry : entries) {
    if (!entry.rejection && !entry.is_settled) open.push_back(&entry);
  }
  return open;
}

/// Where time is short, it is better to judge the first few entries than none.
void Contest::admit(const Pace& pace) {
  size_t admitted = 0;
  for (Entry* entry : open_entries()) {
    const double needed = fewest_sets * workload_.seconds_of_set(admitted + 1, rows_);
    entry->is_settled = pace.now() + needed > pace.limit;
    if (!entry->is_settled) entry->rejection = workload_.obstacle(candidate_of(*entry));
    admitted += entry->is_settled || entry->rejection ? 0 : 1;
  }
}

void Contest::run(size_t most_sets, const Pace& pace, const std::string& title,
                  const std::function<void()>& after_set) try {
  admit(pace);
  for (size_t done = 0; done < most_sets;) {
    const std::vector<Entry*> open = open_entries();
    const double end = pace.now() + workload_.seconds_of_set(open.size(), rows_);
    if (open.empty() || (done >= fewest_sets && end > pace.until)) return;
    std::vector<Candidate> others(open.size());
    std::ranges::transform(open, others.begin(), [&](Entry* it) { return candidate_of(*it); });
    pace.show_progress(
        fmt::format("{}: set {}, {}", title, done + 1, plural(std::ssize(open), "candidate")));
    try {
      std::vector<Logs> found = workload_.compare(reference_, others, rows_);
      for (size_t i = 0; i < open.size(); ++i) open[i]->sets.push_back(std::move(found[i]));
      if (++done >= fewest_sets && after_set) after_set();
    } catch (const Rejection& rejection) {
      if (!rejection.candidate) throw;
      open[*rejection.candidate]->rejection = rejection.cause;
    }
  }
} catch (const OutOfTime&) {
  return;  // the sets that finished still count
}

stats::Shift Contest::shift(const Entry& entry, const Rows& rows) const {
  std::vector<double> logs;
  for (const Logs& set : entry.sets) {
    if (const double log = workload_.combine(set, rows); !std::isnan(log)) logs.push_back(log);
  }
  return logs.size() < 2 ? stats::Shift{0, 1, 1} : stats::trimmed_mean(std::move(logs));
}

bool is_clear_gain(const stats::Shift& shift, double least, double confidence) {
  return shift.value <= std::log1p(-least) && shift.interval(confidence).high < 0;
}

}  // namespace mpibench::tune
