#pragma once

#include <set>

#include "program/profile/profile.hpp"
#include "results/row.hpp"
#include "scenario/plan.hpp"
#include "tune/launcher.hpp"

namespace mpibench::tune {

/// A scenario as a workload. Its launches race each other, and validate all their data.
class Benchmarks : public Workload {
 public:
  struct Row {
    results::RowKey key;
    std::int64_t asked_bytes = 0;
    /// Its share of a program's time in MPI; 0 in a scenario that stands for no program.
    double weight = 0;
  };

  /// Launches the baseline once. With a profile, only the program's own methods count, each by its
  /// time. Throws InputError or RunError.
  Benchmarks(Launcher& launcher, scenario::Request request, const std::string& thread_level,
             const profile::ProgramProfile* program);

  const std::vector<Row>& rows() const { return rows_; }

  std::string kind() const override { return "benchmarks"; }
  Rows all_rows() const override;
  std::optional<std::string> obstacle(const Candidate& candidate) override {
    return launcher_.obstacle(candidate);
  }
  std::optional<std::string> fault(const Candidate& candidate) override;
  std::vector<Logs> compare(const Candidate& reference, const std::vector<Candidate>& others,
                            const Rows& rows) override;
  double seconds_of_set(size_t others, const Rows& rows) const override;
  double combine(const Logs& logs, const Rows& rows) const override;

 private:
  void launch_baseline(const profile::ProgramProfile* program);
  race::Side side(const Candidate& candidate, const Rows& rows);
  std::set<std::string> methods_of(const Rows& rows) const;
  size_t rows_measured_for(const Rows& rows) const;
  std::vector<Logs> race_together(const std::vector<race::Side>& sides, const Rows& rows);

  Launcher& launcher_;
  const fs::path results_ = launcher_.folder() / "benchmarks";
  std::string arguments_, filter_;
  std::vector<Row> rows_;
  double seconds_per_row_ = 0, patience_ = 0;
  /// The names of the sides that have passed at all rows.
  std::set<std::string> validated_;
};

}  // namespace mpibench::tune
