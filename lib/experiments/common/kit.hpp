#pragma once

// What the built-in experiments are written with: the public headers, and a little more.

#include <cstring>

#include "device/device.hpp"
#include "mpibench/mpibench.hpp"
#include "support/checked.hpp"
#include "support/random.hpp"
#include "system/team_request.hpp"

namespace mpibench::experiments {

inline const Value* sized_by_counts(const Value& parameters) { return parameters.find("counts"); }

/// For a method that hands MPI its arrays wherever they are.
inline Needs any_space() { return {.spaces = {Space::host, Space::device, Space::managed}}; }
inline Needs staging() { return {.spaces = any_space().spaces, .stages = true}; }
/// For a method that runs kernels, and hands MPI buffers on the device or, if it `stages`, pinned
/// ones.
inline Needs on_device(bool stages) {
  return {.spaces = {Space::device, Space::managed}, .stages = stages};
}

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

/// The guidelines that several experiments share.
inline Guideline datatype_vs_pack(const char* method) {
  return {"datatype_vs_pack",
          "a datatype send is no slower than MPI_Pack, send and MPI_Unpack",
          method,
          {"mpi_pack"}};
}
/// Without rivals, the method is compared with itself at smaller sizes.
inline Guideline one_message_vs_many(const char* method,
                                     const std::vector<std::string>& rivals = {}) {
  return {"one_message_vs_many",
          "one message is no slower than the same bytes in several",
          method,
          rivals,
          nullptr,
          rivals.empty() ? Guideline::Against::smaller_sizes : Guideline::Against::rivals};
}
inline Guideline smaller_vs_larger(const char* method) {
  return {.name = "smaller_vs_larger",
          .expectation = "a smaller message is no slower than a larger",
          .method = method,
          .against = Guideline::Against::larger_sizes};
}

inline int count_directions(const Value& parameters) {
  return parameters.at("direction").is_word("both") ? 2 : 1;
}

inline const char* slowest_rank(const Value& /*parameters*/) {
  return "the slowest rank's operation";
}

}  // namespace mpibench::experiments
