#pragma once

#include <map>

#include "analysis/tuning.hpp"
#include "tune/contest.hpp"

namespace mpibench::tune {

using analysis::Tuning;

Tuning::Effect effect_of(const stats::Shift& shift, size_t sets);

/// Chooses changes for one workload. It starts from the baseline, and keeps what it has unless that
/// is clearly beaten. It notes its trials as it goes, so that they outlast an interruption.
class Search {
 public:
  Search(Workload& workload, Pace& pace, std::vector<Tuning::Trial>& trials)
      : workload_(workload), pace_(pace), trials_(trials) {}

  /// Adds the best of these, then the best of the rest on top of it, for as long as one gains.
  void add_best_of(std::vector<Candidate> pool);
  /// Adds each algorithm that wins at its rows, and wins again in launches of its own.
  void add_algorithms(const std::vector<AlgorithmChoice>& choices);
  /// Takes out each setting that adds nothing to the others.
  void drop_idle_settings();

  const Candidate& chosen() const { return chosen_; }
  /// What each chosen subject gained on top of the others, where that was measured.
  const std::map<std::string, Tuning::Effect>& effects() const { return effects_; }
  /// The first pool as measured on its own: the best value of each setting, and then the others.
  std::vector<Candidate> ranking() const;

 private:
  using Outcome = Tuning::Trial::Outcome;

  /// Returns false if the settings chosen so far fail. The latest of them is then given up.
  bool hold(Contest& contest, size_t most_sets, const std::string& title,
            const std::function<void()>& after_set = {});
  void note(const std::string& setting, Outcome outcome, const Tuning::Effect& effect = {},
            const std::string& remark = {});
  void note_loser(const Contest& contest, const Contest::Entry& entry);
  std::vector<Contest::Entry> without_faulty_members(const Contest& contest);
  Candidate best_algorithms(const std::vector<AlgorithmChoice>& choices);

  Workload& workload_;
  Pace& pace_;
  std::vector<Tuning::Trial>& trials_;
  Candidate chosen_;
  std::map<std::string, Tuning::Effect> effects_;
  std::multimap<double, Candidate> by_change_;
  /// The subjects whose gain was measured again in launches that had no part in choosing them.
  std::vector<std::string> tested_again_;
};

}  // namespace mpibench::tune
