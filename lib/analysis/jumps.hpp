#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/contest.hpp"

namespace mpibench::analysis {

/// A step in a method's time between two measured sizes, such as the one at an eager limit.
struct Jump {
  std::string method;
  std::int64_t below = 0;
  std::int64_t above = 0;
  /// The time at `above` over what the curve so far would give there. Under 1 for a drop.
  double factor = 1;
};

/// Whether the probes show the machine in the same state, so that times can be compared.
bool same_machine_state(const results::Row& a, const results::Row& b);

/// Whether any probe has moved by much. That may or may not have moved the times.
bool probes_differ(const results::Row& a, const results::Row& b);

/// The gaps between neighbouring sizes of one launch in which the method's time may jump.
std::vector<Jump> possible_jumps(const RowRefs& launch, const std::string& method);

/// The jumps that no growth in proportion to the size explains, and that most launches show.
std::vector<Jump> find_jumps(const Contest& contest);

}  // namespace mpibench::analysis
