#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "measure/turn_taking.hpp"
#include "results/row.hpp"
#include "scenario/plan.hpp"

namespace mpibench::run {

/// The flags of a measuring run.
struct Options {
  /// Its scenarios are as the user named them.
  scenario::Request request;
  std::string output;
  std::string samples;
  std::string system;
  results::Pairs tags;
  /// Empty where the flag is not given.
  std::string thread_level;
  /// "3 of 5", where this launch is one of a planned number.
  std::string launch;
  std::string cuda_aware = "auto";
  /// Whether --device was given, and its number unless it says "by-rank".
  bool opens_device = false;
  std::optional<int> device;
  std::optional<std::int64_t> seed;
  std::optional<std::int64_t> max_memory;
  std::int64_t expect_ranks = 0;
  std::int64_t expect_nodes = 0;
  /// In a race: how many launches take turns. They share the memory.
  std::int64_t sides = 0;
  std::int64_t fewest_turns = measure::usual_turns;
  double timeout = 300;
  bool force = false;
  bool resume = false;
  bool quiet = false;
};

}  // namespace mpibench::run
