#pragma once

#include <optional>
#include <string>

#include "measure/team.hpp"
#include "measure/watchdog.hpp"
#include "run/launch.hpp"
#include "run/rows.hpp"
#include "run/team_result.hpp"
#include "support/error.hpp"

namespace mpibench::run {

/// What rank 0 tells all ranks to measure next.
struct Assignment {
  size_t series = 0;
  std::optional<std::int64_t> size;
  std::int64_t bytes = 0;
  /// A bit for each method to leave out, because it ended an earlier launch at this point.
  std::uint64_t failed_methods = 0;
  int pairing = 0;
  /// The one team of the pairing that measures, if not all do.
  std::optional<int> only_team;
};

/// All ranks of a launch. Rank 0 alone decides what to measure, and the others do as it says.
class PointRunner {
 public:
  PointRunner(const LaunchContext& launch, measure::Watchdog& watchdog);

  /// On rank 0. Throws RunError if some rank could not get its memory.
  std::vector<TeamResult> run_on_all(const Assignment& assignment);
  /// On rank 0: the others return this code from serve().
  void stop_others(ExitCode code);
  /// On the other ranks.
  ExitCode serve();

 private:
  /// Collective. What stops the run, if anything does, is left in `fatal_`.
  std::vector<TeamResult> run_own_part(const Assignment& assignment);
  void form_team(const scenario::PlannedSeries& series, const Assignment& assignment);
  std::optional<TeamResult> measure(const Assignment& assignment, const std::string& point);
  std::optional<std::string> lack_of_memory(const scenario::PlannedSeries& series,
                                            std::int64_t needed) const;
  std::optional<std::string> lack_of_device(const measure::Mapping& memory, int sharers) const;
  /// How many ranks of the team use this rank's device.
  int count_sharers(const measure::Mapping& memory) const;
  void name_the_ends(measure::Measurement& measurement, const TeamRequest& request) const;

  const LaunchContext& launch_;
  measure::Watchdog& watchdog_;
  std::int64_t memory_limit_;
  std::optional<TeamRequest> formed_for_;
  std::optional<measure::Team> team_;
  std::optional<system::SleepingBarrier> barrier_;
  int team_number_ = 0;
  std::optional<std::string> fatal_;
};

}  // namespace mpibench::run
