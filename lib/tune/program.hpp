#pragma once

#include <set>

#include "program/profile/profile.hpp"
#include "support/random.hpp"
#include "tune/launcher.hpp"

namespace mpibench::tune {

struct ProgramOptions {
  std::vector<std::string> command;
  /// Shell commands for before and after each launch.
  std::string prepare, check;
  /// Whether two copies may run at once, and so race.
  bool same_folder = false;
};

/// A user's program as a workload, with its run time as its one row.
class Program : public Workload {
 public:
  /// `own_values` are those of --try.
  Program(Launcher& launcher, ProgramOptions options, size_t own_values);

  /// `tune` promises to run it no more often.
  size_t most_runs() const { return most_runs_; }

  /// The first run. Nothing if it sent nothing that a benchmark reproduces. Throws RunError.
  std::optional<profile::ProgramProfile> record();
  fs::path scenario() const { return launcher_.folder() / "recorded" / "program.toml"; }
  /// The program meets only candidates that have passed these benchmarks.
  void validate_with(Workload& benchmarks) { benchmarks_ = &benchmarks; }
  /// Stops the search while so many sets of two could still follow.
  void spare_sets(size_t sets) { spared_runs_ = 2 * sets; }

  bool races() const { return options_.same_folder && why_no_race_.empty(); }
  /// Empty unless a race was tried, and the program could not keep to its turns.
  const std::string& why_no_race() const { return why_no_race_; }

  std::string kind() const override { return "program"; }
  Rows all_rows() const override { return {0}; }
  std::optional<std::string> obstacle(const Candidate& candidate) override;
  std::optional<std::string> fault(const Candidate& candidate) override {
    return benchmarks_->fault(candidate);
  }
  std::vector<Logs> compare(const Candidate& reference, const std::vector<Candidate>& others,
                            const Rows& rows) override;
  double seconds_of_set(size_t others, const Rows& rows) const override;
  double combine(const Logs& logs, const Rows&) const override { return logs.front(); }

 private:
  race::Side side(const Candidate& candidate);
  void prepare(size_t runs);
  std::optional<std::string> check(const fs::path& log);
  /// Each throws a Rejection that blames `index`.
  double time_in(const race::Attempt& attempt, std::optional<size_t> index);
  double run_alone(const Candidate& candidate, std::optional<size_t> index);
  std::optional<double> race_pair(const Candidate& reference, const Candidate& other, size_t index);

  Launcher& launcher_;
  const ProgramOptions options_;
  const fs::path results_ = launcher_.folder() / "program";
  std::string arguments_, why_no_race_;
  bool lost_last_turns_ = false;
  Workload* benchmarks_ = nullptr;
  /// The names of the sides that have passed --check with no other copy beside them.
  std::set<std::string> checked_alone_;
  size_t most_runs_, runs_ = 0, spared_runs_ = 0;
  /// With the commands around them.
  double seconds_of_runs_ = 0;
  double patience_ = 0;
  Random order_;
};

}  // namespace mpibench::tune
