#pragma once

#include <set>
#include <string>

#include "measure/turn_taking.hpp"
#include "run/launch.hpp"

namespace mpibench::run {

// A launch's part in a race.

/// Collective. Says that the launch has started, and sleeps until it may begin. On rank 0 it
/// returns the points to measure, or none if that is all of them.
std::set<std::string> check_in(const LaunchContext& launch);
/// On the other ranks. `srun` gives each a copy of rank 0's input, and stops once a pipe is full.
void discard_input();
/// Collective. Sleeps until the other sides are done too, since shutting MPI down takes CPU.
void check_out(const LaunchContext& launch);
/// On rank 0: tells `race` that a long turn is still going on, so that it does not time out.
void say_busy();
/// On rank 0: blocks until it is this side's turn, and updates `iterations` to the agreed ones.
void ask_for_turn(const std::string& point, measure::Iterations& iterations);

}  // namespace mpibench::run
