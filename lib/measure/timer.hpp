#pragma once

#include <optional>
#include <vector>

#include "measure/deadline.hpp"
#include "measure/mapping.hpp"
#include "measure/rounds.hpp"
#include "measure/settings.hpp"
#include "measure/team.hpp"
#include "measure/turn_taking.hpp"
#include "mpibench/detail/method.hpp"

namespace mpibench::measure {

/// The one timing loop.
class Timer final : public Bench {
 public:
  /// A method, and what its kept samples leave behind besides their times.
  struct TimedMethod {
    detail::Method* method;
    const char* name;
    /// This rank's own time per iteration, in each round.
    std::vector<double> own_seconds;
    /// On the first rank, the slowest rank's time for each iteration that was timed alone.
    std::vector<double> single_seconds;
    bool started_late = false;
    /// The same figures for its latest sample, until keep_round() adds them to those above.
    struct {
      double own_seconds = 0;
      std::vector<double> single_seconds;
      bool started_late = false;
    } latest;
  };

  Timer(Team& team, Workload& workload, Mapping& memory, const Settings& settings,
        std::vector<TimedMethod>& timed_methods, const TurnTaking* turn_taking);

  std::vector<Sample> run_round(std::span<const Slot> slots) override;
  void keep_round() override;
  double probe() override;
  double elapsed() const override { return elapsed_; }
  int64_t agree(int64_t value) override { return team_.control.broadcast(value); }
  void await_turn(std::span<Slot> slots) override;

 private:
  Sample sample(TimedMethod& timed, int64_t iterations);
  void combine_ranks(std::span<double> seconds) const;
  double time_batch(detail::Method& method, int64_t iterations);
  void time_each(TimedMethod& timed);
  double time_once(detail::Method& method);

  Team& team_;
  Workload& workload_;
  Mapping& memory_;
  const Settings& settings_;
  std::vector<TimedMethod>& timed_methods_;
  const TurnTaking* turn_taking_;
  std::optional<DeadlineStart> deadline_;
  Pass pass_ = 0;
  double start_;
  double elapsed_ = 0;
};

}  // namespace mpibench::measure
