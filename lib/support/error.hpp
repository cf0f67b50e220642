#pragma once

#include "mpibench/error.hpp"

namespace mpibench {

enum class ExitCode {
  ok = 0,
  gate_failed = 1,  // a regression, or a limit missed
  bad_input = 2,
  wrong_data = 3,
  run_failed = 4,
  undecided = 5,
};

struct FileExists : InputError {
  using InputError::InputError;
};

/// The work could not be finished, though the input was good.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline ExitCode exit_code_for(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr ? ExitCode::bad_input
                                                            : ExitCode::run_failed;
}

}  // namespace mpibench
