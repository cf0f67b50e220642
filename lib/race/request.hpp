#pragma once

#include <optional>
#include <string>

namespace mpibench::race {

/// What `ab` and `race` want of one launch. Benchmarks get it as flags. `mpibench time` gets it
/// through the environment, since a program's arguments, input and output are its own.
struct Request {
  /// In a race: how many sides take turns.
  size_t sides = 0;
  /// In a race of programs: this side's turn, and the seconds to wait for the others to start.
  std::optional<size_t> turn;
  double patience = 0;
  /// Asks `time` to write the program's working folder to `output`, and not to run the program.
  bool asks_for_folder = false;
  /// "3/10", where the launch is one of a planned number.
  std::string launch;
  std::string output;

  /// " --take-turns 2 --launch 3/10 --output FILE".
  std::string as_flags() const;
  /// A shell command that puts it into the environment.
  std::string as_export() const;
};

/// Takes the request out of this process's environment, if it has one.
std::optional<Request> take_request();

}  // namespace mpibench::race
