#include "program/recognise/reductions.hpp"

#include <cmath>

namespace mpibench::recognise {
namespace {

/// By the majority, so that an interruption changes nothing.
bool continues_a_row(const profile::Tally& tally) {
  return tally.follows > 0 && 2 * tally.follows_closely > tally.follows &&
         2 * tally.follows + 2 >= tally.starting.count;
}

/// The entry of the site before it that is made about as often.
Joined* predecessor_of(const Joined& entry, std::vector<Joined>& entries) {
  Joined* best = nullptr;
  const auto away = [&](const Joined& other) {
    return std::abs(other.tally.starting.count - entry.tally.starting.count);
  };
  for (Joined& other : entries) {
    const bool fits = other.key.site == entry.tally.previous && other.key.op == entry.key.op &&
                      other.key.shape == entry.key.shape && other.key.number == entry.key.number;
    if (fits && (best == nullptr || away(other) < away(*best))) best = &other;
  }
  return best;
}

}  // namespace

void join_reductions(std::vector<Joined>& entries) {
  std::map<Joined*, Joined*> before;
  for (Joined& entry : entries) {
    if (continues_a_row(entry.tally)) before[&entry] = predecessor_of(entry, entries);
  }
  const auto first_of = [&](Joined* entry) {
    // Sites that follow each other in a circle are left as they are.
    Joined* first = entry;
    for (size_t steps = 0; before.contains(first) && before[first] != nullptr;
         first = before[first]) {
      if (++steps > before.size()) return entry;
    }
    return first;
  };
  std::map<Joined*, std::int64_t> later_calls;
  for (const auto& [entry, previous] : before) {
    Joined* const first = first_of(entry);
    if (first == entry && (previous != nullptr || entry->tally.previous != 0)) continue;
    later_calls[first] += entry->tally.follows;
    if (first == entry) continue;
    const int ranks = first->tally.ranks;
    const profile::Load busiest{first->tally.busiest.count,
                                first->tally.busiest.seconds + entry->tally.busiest.seconds};
    first->tally.add(entry->tally);
    first->tally.ranks = ranks;
    first->tally.busiest = busiest;
    first->time.add(entry->time);
    entry->calls_in_a_row = 0;
  }
  for (const auto& [first, later] : later_calls) {
    const auto all = static_cast<double>(first->tally.starting.count);
    first->calls_in_a_row =
        static_cast<int>(std::lround(all / std::max(all - static_cast<double>(later), 1.0)));
  }
  std::erase_if(entries, [](const Joined& entry) { return entry.calls_in_a_row == 0; });
}

}  // namespace mpibench::recognise
