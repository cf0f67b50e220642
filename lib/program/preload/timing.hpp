#pragma once

#include <sched.h>

#include <array>
#include <climits>

// What the timer inside a program and its rank's listener say to each other. Both come from one
// build, and run on one host.
namespace mpibench::preload {

/// In a race, "TURN/SIDES": this side has the turn of that number, counted from 0.
constexpr const char* turn_variable = "MPIBENCH_TURN";

/// The listener answers each message with a copy, in which rank 0's has filled in `results`.
struct TimerMessage {
  enum class Event {
    started,   // MPI_Init has returned. In a race, the answer waits until that holds for all sides
    finished,  // all ranks have called MPI_Finalize. In a race, the answer waits likewise
    timed,     // on rank 0, a RankTime for each rank follows
    exited,
  };

  Event event = Event::started;
  int rank = 0, ranks = 0, thread_level = 0, exit_status = 0;
  std::array<char, 256> closed_components{};
  /// The path of the result file.
  std::array<char, PATH_MAX> results{};
};

/// Why a rank could not keep to its turns.
enum class TurnTrouble { none, continue_signal, no_timers, missed_turns, clocks, gpu };

struct RankTime {
  std::array<char, HOST_NAME_MAX + 1> host{};
  cpu_set_t cpus{};
  /// From MPI_Init to MPI_Finalize, without the other sides' turns.
  double seconds = 0;
  /// The part of that in which the rank had its turn, and did not want its core.
  double asleep_seconds = 0;
  TurnTrouble trouble = TurnTrouble::none;
};

}  // namespace mpibench::preload
