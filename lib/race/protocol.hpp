#pragma once

#include <cstddef>
#include <string_view>

namespace mpibench::race {

// A side's rank 0 and `race` talk through the launcher's own pipes, which need no port and reach
// another host. The side says one line, and then sleeps until it reads one:
//
//   hello                           a few times, to time the pipes; it is answered at once
//   ready POINT...                  it has started, and has these points; the answer may name the
//                                   only ones to measure
//   at POINT [METHOD=ITERATIONS...] it wants a turn; the answer has the agreed iterations
//   done                            its results are written
//
// So at most one side is awake. Within a long turn it says `busy`, which gets no answer.
// Launchers break long lines, so the start of one may go ahead, in lines that begin with `more`.

/// Stands before each of a side's lines. A launcher may put more in front.
constexpr std::string_view marker = "mpibench-race-1: ";
constexpr std::string_view still_busy = "busy", greeting = "hello", more_follows = "more ";
/// `srun --label` breaks lines at 1,024 B.
constexpr size_t longest_line = 900;
constexpr std::string_view sides_flag = "--take-turns";

}  // namespace mpibench::race
