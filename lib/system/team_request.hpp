#pragma once

#include <optional>

namespace mpibench {

/// Which ranks a point wants. Rank 0 is always the first of them.
struct TeamRequest {
  enum class Kind {
    group,        // `count` ranks
    pairs,        // `count` leaders, then as many peers
    fan_in,       // one rank, then `count` peers
    bisection,    // the first half of the ends, then the second
    round_robin,  // every two ends in turn, with several pairs side by side
  };
  enum class Placement { automatic, same_node, cross_node };

  Kind kind = Kind::group;
  /// Absent for as many as there are.
  std::optional<int> count = {};
  Placement placement = Placement::automatic;
  std::optional<int> ranks_per_node = {};
  /// The fewest ranks that a group's parameters make sense on.
  int min_ranks = 1;
  /// If a round robin has more pairings than this, only a sample of them is run.
  std::optional<int> most_pairings = {};
  bool one_at_a_time = false;
  /// Only so many of the launch's nodes, evenly spaced from its first to its last.
  std::optional<int> nodes = {};
  /// Whether a node's `ranks_per_node` are evenly spaced over its cores, or else its first ones.
  bool spread = false;
  /// Whether a group of all ranks leaves one out if needed, so that their number is odd.
  bool odd = false;
  /// The ranks are dealt out in turn to so many communicators, which work at once.
  int groups = 1;

  bool operator==(const TeamRequest&) const = default;
};

}  // namespace mpibench
