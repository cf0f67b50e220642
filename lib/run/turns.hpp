#pragma once

#include <string>

#include "measure/turn_taking.hpp"
#include "run/launch.hpp"

namespace mpibench::run {

// A launch's part in a race.

/// Collective. Says that the launch has started, and sleeps until it may begin.
void check_in(const LaunchContext& launch);
/// Collective. Sleeps until the other sides are done too, since shutting MPI down takes CPU.
void check_out(const LaunchContext& launch);
/// On rank 0: tells `race` that a long turn is still going on, so that it does not time out.
void say_busy();
/// On rank 0: blocks until it is this side's turn, and updates `iterations` to the agreed ones.
void ask_for_turn(const std::string& point, measure::Iterations& iterations);

}  // namespace mpibench::run
