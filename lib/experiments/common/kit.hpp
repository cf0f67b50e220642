#pragma once

// What the built-in experiments are written with: the public headers, and a little more.

#include <cstring>

#include "device/device.hpp"
#include "mpibench/mpibench.hpp"
#include "support/checked.hpp"
#include "support/random.hpp"

namespace mpibench::experiments {

inline const Value* sized_by_counts(const Value& parameters) { return parameters.find("counts"); }

/// For a method that hands MPI its arrays wherever they are.
inline Needs any_space() { return {.spaces = {Space::host, Space::device, Space::managed}}; }
inline Needs staging() { return {.spaces = any_space().spaces, .stages = true}; }

/// The keys `over_pairs` and `barrier`, with which many pairs are timed as OSU times them.
inline Parameter over_pairs_parameter() {
  return choice("over_pairs", {"slowest", "mean"}, "whose time counts, of several pairs");
}
inline Parameter barrier_parameter() {
  return switch_parameter("barrier", "start each iteration together, after an untimed barrier");
}
inline void read_pair_timing(const Value& parameters, Profile& profile) {
  const Value* over_pairs = parameters.find("over_pairs");
  profile.averaged = over_pairs != nullptr && over_pairs->is_word("mean");
  profile.after_barrier = is_set(parameters, "barrier");
}

inline const char* slowest_rank(const Value& /*parameters*/) {
  return "the slowest rank's operation";
}

}  // namespace mpibench::experiments
