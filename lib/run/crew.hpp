#pragma once

#include <optional>
#include <string>

#include "measure/team.hpp"
#include "measure/watchdog.hpp"
#include "run/launch.hpp"
#include "run/rows.hpp"
#include "support/error.hpp"

namespace mpibench::run {

/// What rank 0 tells all ranks to measure next.
struct Order {
  /// Which ends meet, for `links`: all pairs of one round, or just the pair of `only_end`.
  struct Meeting {
    int round = 0;
    std::optional<int> only_end;
  };

  size_t series = 0;
  std::optional<std::int64_t> size;
  std::int64_t bytes = 0;
  /// A bit for each method that is left out, having ended an earlier launch.
  std::uint64_t failed_methods = 0;
  Meeting meeting;
};

/// What comes back to rank 0.
struct Report {
  Rows rows;
  std::string samples;
};

/// All ranks of a launch. Rank 0 alone decides what to measure, and the others obey.
class Crew {
 public:
  Crew(const Launch& launch, measure::Watchdog& watchdog);

  /// On rank 0. Throws RunError if some rank could not get its memory.
  Report order(const Order& order);
  /// On rank 0: the others return this code from obey().
  void dismiss(ExitCode code);
  /// On the other ranks.
  ExitCode obey();

 private:
  /// Collective. Returns what stops the run, if anything does.
  std::optional<std::string> carry_out(const Order& order, Report& report);
  void form_team(const scenario::Series& series, const Order::Meeting& meeting);
  std::optional<std::string> measure(const Order& order, Report& report);
  std::optional<std::string> lack_of_memory(const scenario::Series& series,
                                            std::int64_t needed) const;
  void name_the_ends(Rows& rows, const measure::Measurement& measurement,
                     measure::TeamRequest::Kind kind) const;
  void collect(Report& report) const;

  const Launch& launch_;
  measure::Watchdog& watchdog_;
  std::int64_t memory_limit_;
  std::optional<measure::TeamRequest> formed_for_;
  std::optional<measure::Team> team_;
};

}  // namespace mpibench::run
