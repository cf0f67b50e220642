#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/error.hpp"

namespace mpibench::tune {
namespace {

using Entry = Contest::Entry;

/// The shares of the time that a setting has to save overall, and an algorithm at its own rows.
constexpr double least_gain = 0.02, least_algorithm_gain = 0.05;
/// Enough to keep a candidate for the next test. That test, not this one, decides what is written.
constexpr double likely = 0.8;
constexpr size_t most_sets_to_choose = 10, sets_of_all_algorithms = 4, sets_to_test_again = 8;

const Entry* leader_of(const Contest& contest) {
  const Entry* best = nullptr;
  for (const Entry& entry : contest.entries) {
    if (!entry.is_measured() || !is_clear_gain(contest.shift(entry), least_gain)) continue;
    if (best == nullptr || contest.shift(entry).value < contest.shift(*best).value) best = &entry;
  }
  return best;
}

/// Spends no more launches on entries that can't win, nor on a leader that has no rival left.
void settle_losers(Contest& contest) {
  const Entry* leader = leader_of(contest);
  const double bar = leader != nullptr ? contest.shift(*leader).value : std::log1p(-least_gain);
  bool has_rival = leader == nullptr;
  for (Entry& entry : contest.entries) {
    if (&entry == leader || !entry.is_measured()) continue;
    entry.is_settled |= contest.shift(entry).interval(likely).low > bar;
    has_rival |= !entry.is_settled;
  }
  for (Entry& entry : contest.entries) entry.is_settled |= !has_rival;
}

Rows rows_of(const Candidate& changes) {
  Rows rows;
  for (const Change& change : changes)
    rows.insert(rows.end(), change.rows.begin(), change.rows.end());
  return rows;
}

}  // namespace

Tuning::Effect effect_of(const stats::Shift& shift, size_t sets) {
  const stats::Estimate logs = shift.interval();
  return {std::expm1(logs.value), std::expm1(logs.low), std::expm1(logs.high), sets};
}

void Search::note(const std::string& setting, Outcome outcome, const Tuning::Effect& effect,
                  const std::string& remark) {
  const Tuning::Trial trial{setting, workload_.kind(), outcome, effect, remark};
  const auto earlier = std::ranges::find_if(trials_, [&](const Tuning::Trial& it) {
    return it.setting == setting && it.measured_on == trial.measured_on;
  });
  if (earlier == trials_.end()) return trials_.push_back(trial);
  // What a setting did on its own says more than what it did on top of a better one.
  if (outcome == Outcome::chosen || outcome == Outcome::rejected ||
      earlier->outcome == Outcome::chosen || earlier->outcome == Outcome::no_time)
    *earlier = trial;
}

void Search::note_loser(const Contest& contest, const Entry& entry) {
  const std::string setting = describe(entry.changes);
  if (entry.rejection) return note(setting, Outcome::rejected, {}, *entry.rejection);
  if (!entry.is_measured()) return note(setting, Outcome::no_time);
  const stats::Shift shift = contest.shift(entry);
  note(setting,
       is_clear_gain(shift, least_gain)    ? Outcome::faster
       : is_clear_gain(-shift, least_gain) ? Outcome::slower
                                           : Outcome::no_clear_gain,
       effect_of(shift, entry.sets.size()));
}

bool Search::hold(Contest& contest, size_t most_sets, const std::string& title,
                  const std::function<void()>& after_set) {
  try {
    contest.run(most_sets, pace_, title, after_set);
    return true;
  } catch (const Rejection& rejection) {
    if (chosen_.empty()) throw RunError("with no setting changed, the launch " + rejection.cause);
    const std::string latest = chosen_.back().subject;
    note(describe(only(chosen_, latest)), Outcome::rejected, {}, rejection.cause);
    chosen_ = without(chosen_, latest);
    return false;
  } catch (const Interrupted&) {
    for (const Entry& entry : contest.entries) {
      if (entry.changes.size() == 1 && !entry.replaces_reference) note_loser(contest, entry);
    }
    throw;
  }
}

void Search::add_best_of(std::vector<Candidate> pool) {
  while (!pool.empty()) {
    Contest contest(workload_, chosen_, workload_.all_rows());
    for (const Candidate& changes : pool) contest.entries.emplace_back(changes);
    const std::string title = chosen_.empty() ? "settings on the " : "more settings on the ";
    if (!hold(contest, most_sets_to_choose, title + workload_.kind(),
              [&] { settle_losers(contest); }))
      continue;
    const Entry* leader = leader_of(contest);
    pool.clear();
    for (const Entry& entry : contest.entries) {
      note_loser(contest, entry);
      if (!entry.is_measured()) continue;
      const stats::Shift shift = contest.shift(entry);
      if (chosen_.empty()) by_change_.emplace(shift.value, entry.changes);
      if (is_clear_gain(-shift, least_algorithm_gain)) continue;
      const auto is_decided = [&](const Change& it) {
        return !only(leader->changes, it.subject).empty();
      };
      if (leader != nullptr && std::ranges::none_of(entry.changes, is_decided))
        pool.push_back(entry.changes);
    }
    if (leader == nullptr) return;
    const Tuning::Effect effect = effect_of(contest.shift(*leader), leader->sets.size());
    note(describe(leader->changes), Outcome::chosen, effect);
    if (subjects_of(leader->changes).size() == 1)
      effects_[leader->changes.front().subject] = effect;
    chosen_ = joined(chosen_, leader->changes);
  }
}

std::vector<Candidate> Search::ranking() const {
  std::vector<Candidate> best, others;
  std::set<std::string> seen;
  for (const auto& [change, candidate] : by_change_)
    (seen.insert(candidate.front().subject).second ? best : others).push_back(candidate);
  best.insert(best.end(), others.begin(), others.end());
  return best;
}

/// An entry has one algorithm for every collective. If it fails, each is launched alone to find out
/// which is to blame, and the others get another chance.
std::vector<Entry> Search::without_faulty_members(const Contest& contest) {
  std::vector<Entry> repaired;
  for (const Entry& entry : contest.entries) {
    if (!entry.rejection) continue;
    Candidate sound = entry.changes;
    const std::vector<std::string> subjects = subjects_of(entry.changes);
    for (const std::string& subject : subjects) {
      if (subjects.size() == 1) break;
      const Candidate own = only(entry.changes, subject);
      if (pace_.now() > pace_.limit) {
        note(own.front().label, Outcome::no_time);
        sound = without(sound, subject);
        continue;
      }
      std::optional<std::string> cause = workload_.obstacle(joined(chosen_, own));
      if (!cause) cause = workload_.fault(joined(chosen_, own));
      if (cause) note(own.front().label, Outcome::rejected, {}, *cause);
      if (cause) sound = without(sound, subject);
    }
    if (sound.size() == entry.changes.size()) {
      for (const Change& change : sound)
        note(change.label, Outcome::rejected, {}, *entry.rejection);
    } else if (!sound.empty()) {
      repaired.emplace_back(sound);
    }
  }
  return repaired;
}

/// The choices share no rows, so one launch tries the n-th algorithm of each.
Candidate Search::best_algorithms(const std::vector<AlgorithmChoice>& choices) {
  std::vector<Entry> waiting, measured;
  Rows rows;
  for (const AlgorithmChoice& choice : choices) {
    waiting.resize(std::max(waiting.size(), choice.options.size()), Entry(Candidate()));
    for (size_t n = 0; n < choice.options.size(); ++n)
      waiting[n].changes.push_back(choice.options[n]);
    rows.insert(rows.end(), choice.rows.begin(), choice.rows.end());
  }
  Contest contest(workload_, chosen_, rows);
  for (; !waiting.empty(); waiting = without_faulty_members(contest)) {
    contest.entries = waiting;
    if (!hold(contest, sets_of_all_algorithms, "algorithms of the collectives")) return {};
    for (const Entry& entry : contest.entries) {
      if (entry.is_measured()) measured.push_back(entry);
      for (const Change& change :
           entry.is_measured() || entry.rejection ? Candidate() : entry.changes)
        note(change.label, Outcome::no_time);
    }
  }
  Candidate winners;
  for (const AlgorithmChoice& choice : choices) {
    std::map<double, const Change*> gains;
    for (const Entry& entry : measured) {
      const auto own = std::ranges::find(entry.changes, choice.rows, &Change::rows);
      const stats::Shift shift = contest.shift(entry, choice.rows);
      if (own != entry.changes.end() && is_clear_gain(shift, least_algorithm_gain, likely))
        gains[shift.value] = &*own;
    }
    if (!gains.empty()) winners.push_back(*gains.begin()->second);
  }
  return winners;
}

void Search::add_algorithms(const std::vector<AlgorithmChoice>& choices) {
  const Pace whole = pace_;
  pace_.until -= 0.3 * (pace_.until - pace_.now());
  pace_.limit -= 0.25 * (pace_.limit - pace_.now());
  const Candidate winners = best_algorithms(choices);
  pace_ = whole;
  if (winners.empty()) return;
  // The best of many is lucky more often than not.
  Contest contest(workload_, chosen_, rows_of(winners));
  contest.entries.emplace_back(winners);
  if (!hold(contest, sets_to_test_again, "the best algorithms again")) return;
  const Entry& entry = contest.entries.front();
  if (!entry.is_measured()) return note_loser(contest, entry);
  Candidate kept;
  for (const Change& change : winners) {
    const stats::Shift shift = contest.shift(entry, change.rows);
    const bool holds = is_clear_gain(shift, least_algorithm_gain);
    note(describe({change}), holds ? Outcome::chosen : Outcome::no_clear_gain,
         effect_of(shift, entry.sets.size()));
    if (holds) kept.push_back(change);
  }
  tested_again_ = subjects_of(kept);
  for (const std::string& subject : tested_again_)
    effects_[subject] =
        effect_of(contest.shift(entry, rows_of(only(kept, subject))), entry.sets.size());
  chosen_ = joined(chosen_, kept);
}

void Search::drop_idle_settings() {
  while (subjects_of(chosen_).size() > 1) {
    std::vector<std::string> subjects = subjects_of(chosen_);
    std::erase_if(subjects,
                  [&](const auto& it) { return std::ranges::count(tested_again_, it) > 0; });
    Contest contest(workload_, chosen_, workload_.all_rows());
    for (const std::string& subject : subjects)
      contest.entries.emplace_back(without(chosen_, subject), true);
    const auto after_set = [&] {
      for (Entry& entry : contest.entries) {
        if (entry.sets.size() <= Contest::fewest_sets) continue;
        const stats::Shift gain = -contest.shift(entry);
        entry.is_settled |=
            is_clear_gain(gain, least_gain) || gain.interval().low > std::log1p(-least_gain);
      }
    };
    if (!hold(contest, 2 * sets_to_test_again, "what each setting adds", after_set)) continue;
    // Two settings may do the same job, so only one goes at a time.
    std::map<double, std::string, std::greater<>> idle;
    for (size_t i = 0; i < subjects.size(); ++i) {
      if (!contest.entries[i].is_measured()) continue;
      const stats::Shift gain = -contest.shift(contest.entries[i]);
      effects_[subjects[i]] = effect_of(gain, contest.entries[i].sets.size());
      if (!is_clear_gain(gain, least_gain / 2, likely)) idle[gain.value] = subjects[i];
    }
    if (idle.empty()) return;
    const std::string& subject = idle.begin()->second;
    note(describe(only(chosen_, subject)), Outcome::adds_nothing, effects_[subject]);
    chosen_ = without(chosen_, subject);
  }
}

}  // namespace mpibench::tune
