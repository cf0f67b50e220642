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
/// On rank 0, within a turn that has many parts.
void say_busy();
/// On rank 0.
void ask_for_turn(const std::string& point, measure::Iterations& iterations);

}  // namespace mpibench::run
