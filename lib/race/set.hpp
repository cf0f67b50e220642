#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "race/side.hpp"

namespace mpibench::race {

struct SetPlan {
  fs::path folder;
  /// This is set `number` of `planned`, counted from 1. `planned` is 0 if that is not known.
  size_t number = 1, planned = 1;
  std::uint64_t seed = 0;
  /// In seconds: how long a side may be silent, or a program may run on after another has finished.
  double timeout = 0;
  /// When to give up in any case.
  Clock::time_point deadline = Clock::time_point::max();
  bool warns_of_other_text = true;
  /// The points to measure, if not all.
  std::vector<std::string> only = {};

  /// Two sets share a seed, and the second mirrors the first: any gain from going first cancels.
  std::uint64_t seed_of_pair() const;
  bool is_mirrored() const { return number % 2 == 0; }
  /// The sides in the order in which to start them. Whoever starts first may get the better memory.
  std::vector<size_t> starting_order(size_t sides) const;
  Request request_for(size_t sides) const;
};

/// Why a set ended early. By then every process has ended, and its results are set aside.
struct Failure {
  enum class Kind { side_failed, turns_not_kept, interrupted, out_of_time };

  Kind kind = Kind::side_failed;
  std::string cause;
  /// The launch to blame, if there is one.
  std::optional<Attempt> attempt = {};

  /// Says so on standard error.
  void report(const fs::path& folder) const;
};

/// Launches every side once, and lets them take turns. Either all sides run programs, or none does.
std::optional<Failure> run_set(const std::vector<Side>& sides, const SetPlan& plan);

}  // namespace mpibench::race
