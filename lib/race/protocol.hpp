#pragma once

#include <string_view>

namespace mpibench::race {

// A side's rank 0 and `race` talk through the launcher's own pipes, which need no port and reach
// another host. The side says one line, and then sleeps until it reads one:
//
//   ready POINT...                  it has started, and will measure these points
//   at POINT [METHOD=ITERATIONS...] it wants a turn; the answer has the agreed iterations
//   done                            its results are written
//
// So at most one side is awake. Within a long turn it says `busy`, which gets no answer.

/// Stands before each of a side's lines. A launcher may put more in front.
constexpr std::string_view marker = "mpibench-race-1: ";
constexpr std::string_view still_busy = "busy";
constexpr std::string_view sides_flag = "--take-turns";

}  // namespace mpibench::race
