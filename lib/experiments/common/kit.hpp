#pragma once

// What the built-in experiments are written with: the public headers, and a little more.

#include <cstring>

#include "mpibench/mpibench.hpp"
#include "support/checked.hpp"
#include "support/random.hpp"

namespace mpibench::experiments {

inline const Value* sized_by_counts(const Value& parameters) { return parameters.find("counts"); }

inline const char* slowest_rank(const Value& /*parameters*/) {
  return "the slowest rank's operation";
}

}  // namespace mpibench::experiments
