#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "system/sleeping_barrier.hpp"

namespace mpibench::measure {

/// Iterations for each method, by name.
using Iterations = std::map<std::string, std::int64_t>;
/// On the first rank of a team in a race: blocks until it is its turn. The first call at a point
/// proposes iterations, and gets those that the sides agreed on.
using AskForTurn = std::function<void(Iterations&)>;

/// Launches differ more than their turns do, so a race's time is better spent on more sets.
constexpr std::int64_t usual_turns = 32;

/// Collective. Sleeps until `block` has returned on the first rank. Ends the job if other threads
/// of this process keep working meanwhile, since they would slow the other sides down too.
void sleep_through(const system::SleepingBarrier& barrier, const std::function<void()>& block);

/// How a team takes turns with other launches.
struct TurnTaking {
  const system::SleepingBarrier& barrier;
  AskForTurn ask;
  std::int64_t fewest_turns = usual_turns;
};

}  // namespace mpibench::measure
