#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpibench/parameter.hpp"
#include "system/team_request.hpp"

namespace mpibench::system {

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
struct Location {
  int rank = 0;
  int node = 0;
  int rank_in_node = 0;
  int by_node = 0;  // its place when the ranks are listed node by node
  int node_size = 1;
  int by_core = 0;  // its place in its node by the cores, counted round from the node's first rank
};

/// The ranks that the request asks for, whether or not the launch has them.
int team_size(const TeamRequest& request, const Machine& machine);
/// Why the launch can't give the team, if it can't.
std::optional<std::string> obstacle(const TeamRequest& request, const Machine& machine);
/// Whether a point has many teams, as in `links`. They are measured in pairings: a pairing is a set
/// of teams that share no rank, and run side by side.
bool has_many_teams(const TeamRequest& request);
/// The most teams of one pairing.
int teams_at_once(const TeamRequest& request, const Machine& machine);
/// The numbers of a pairing's teams.
std::vector<int> teams_in(const TeamRequest& request, const Machine& machine, int pairing);
/// The numbers of the pairings to run. Over a full round robin, every two ends meet once.
std::vector<int> pairings(const TeamRequest& request, const Machine& machine);

/// A rank's part in a pairing.
struct TeamPlace {
  int team = 0;
  /// Orders the ranks of the team.
  int position = 0;
};
std::optional<TeamPlace> place_in_team(const TeamRequest& request, const Machine& machine,
                                       const Location& location, int pairing);

/// What the rows call this rank as an end of a pair. Nothing, in a team that has no two ends.
std::optional<std::string> end_name(const TeamRequest& request, const Machine& machine,
                                    const Location& location, const std::string& host);

}  // namespace mpibench::system
