#pragma once

#include "race/set.hpp"

namespace mpibench::race {

/// Sides that run benchmarks ask for each turn, through their pipes.
std::optional<Failure> run_benchmark_set(const std::vector<Side>& sides, const SetPlan& plan);
/// Sides that run programs take their turns by the clock.
std::optional<Failure> run_program_set(const std::vector<Side>& sides, const SetPlan& plan);

constexpr const char* use_ab = "; `mpibench ab` compares launches that take no turns";

/// How long to wait for each side of a set to start. Once the first has, the others are given a
/// multiple of its time: they may be queued behind it.
class StartingPatience {
 public:
  explicit StartingPatience(double timeout) : seconds_(timeout) {}

  double seconds() const { return seconds_; }
  std::string complaint() const;
  void note_start(Clock::duration taken);

 private:
  double seconds_;
  bool is_first_ = true;
};

/// Throws the Failure for a process that keeps working. `attempt` is its side's, if that is known.
[[noreturn]] void fail_for(const Processes::Busy& busy, const Attempt& attempt);
/// Throws a Failure if the event ends the set, whatever the sides do.
void stop_if_due(const Processes::Event& event, const SetPlan& plan);

}  // namespace mpibench::race
