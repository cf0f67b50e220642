#pragma once

#include <optional>
#include <string>

namespace mpibench::measure {

/// The shape of a launch: enough to place any team, in constant space.
struct Machine {
  int ranks = 1;
  int nodes = 1;
  int first_node = 1;  // the ranks on rank 0's node
  int smallest_node = 1;
  int largest_node = 1;

  static Machine even(int ranks, int nodes);
};

/// Where one rank is. Nodes are numbered by their lowest rank.
struct Seat {
  int rank = 0;
  int node = 0;
  int rank_in_node = 0;
  int by_node = 0;  // its place when the ranks are listed node by node
};

/// Which ranks a point wants. Rank 0 is always the first of them.
struct TeamRequest {
  enum class Kind {
    group,      // `count` ranks
    pairs,      // `count` leaders, then as many peers
    fan_in,     // one rank, then `count` peers
    bisection,  // the first half of the ends, then the second
    links,      // every two ends in turn, as link_partner() pairs them
  };
  enum class Placement { automatic, same_node, cross_node };

  Kind kind = Kind::group;
  /// Absent for as many as there are.
  std::optional<int> count;
  Placement placement = Placement::automatic;
  std::optional<int> ranks_per_node;
  /// The fewest ranks that a group's parameters make sense on.
  int min_ranks = 1;

  bool operator==(const TeamRequest&) const = default;
};

/// The ranks that the request asks for, whether or not the launch has them.
int team_size(const TeamRequest& request, const Machine& machine);
/// Why the launch can't give the team, if it can't.
std::optional<std::string> obstacle(const TeamRequest& request, const Machine& machine);
/// This rank's number in the team, if it is in it. For links, its number as an end.
std::optional<int> position(const TeamRequest& request, const Machine& machine, const Seat& seat);

/// The ends of links are one rank of each node, or on a single node, its ranks.
int link_ends(const TeamRequest& request, const Machine& machine);
/// The rounds in which every two ends meet once.
int link_rounds(int ends);
/// Whom an end meets in a round. With an odd number of ends, one has nobody.
std::optional<int> link_partner(int end, int round, int ends);

}  // namespace mpibench::measure
