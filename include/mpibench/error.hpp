#pragma once

#include <stdexcept>

namespace mpibench {

/// Bad usage or input. The message names the place and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A point or method that this launch or library cannot run. It becomes a `skipped` row.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace mpibench
