#include "system/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "support/text.hpp"

namespace mpibench::system {
namespace {

using Kind = TeamRequest::Kind;
using Placement = TeamRequest::Placement;

/// Whether the team is placed on a part of the launch, as if that were all of it.
bool is_narrowed(const TeamRequest& request) {
  return request.nodes || (request.spread && request.ranks_per_node);
}

bool spans_nodes(const TeamRequest& request, const Machine& machine) {
  return machine.nodes > 1 && request.placement != Placement::same_node;
}

/// The two sides of pairs or a fan-in, as places in the node-by-node order.
struct Sides {
  int leaders;
  int peers;
  int first_peer;
};

int most_pairs(const TeamRequest& request, const Machine& machine) {
  if (!spans_nodes(request, machine)) return machine.first_node / 2;
  if (machine.largest_node <= machine.ranks / 2) return machine.ranks / 2;
  return std::min(machine.first_node, machine.ranks - machine.first_node);
}

Sides sides(const TeamRequest& request, const Machine& machine) {
  const int peers = request.count.value_or(std::max(1, most_pairs(request, machine)));
  const int leaders = request.kind == Kind::fan_in ? 1 : peers;
  const int apart = std::max(leaders, machine.first_node);
  const bool fits_apart = spans_nodes(request, machine) && apart + peers <= machine.ranks;
  return {leaders, peers, fits_apart ? apart : leaders};
}

bool all_peers_are_remote(const Sides& team, const Machine& machine) {
  if (team.first_peer < machine.first_node) return false;
  return team.leaders <= machine.first_node || team.first_peer >= machine.largest_node;
}

bool has_ends(const TeamRequest& request) {
  return request.kind == Kind::round_robin || request.kind == Kind::bisection;
}

/// The ends of a round robin or a bisection are the nodes, or on one node, its ranks.
int count_ends(const TeamRequest& request, const Machine& machine) {
  return spans_nodes(request, machine) ? machine.nodes : machine.first_node;
}

int ranks_per_end(const TeamRequest& request, const Machine& machine) {
  return spans_nodes(request, machine) ? request.ranks_per_node.value_or(1) : 1;
}

int capped_product(int a, int b) {
  return static_cast<int>(std::min<std::int64_t>(std::int64_t{a} * b, INT_MAX));
}

int size_within(const TeamRequest& request, const Machine& machine) {
  if (has_ends(request)) {
    const int ends =
        request.kind == Kind::bisection ? std::max(2, count_ends(request, machine) / 2 * 2) : 2;
    return capped_product(ends, ranks_per_end(request, machine));
  }
  if (request.kind == Kind::group) {
    const int all = request.ranks_per_node ? capped_product(*request.ranks_per_node, machine.nodes)
                                           : machine.ranks;
    return request.count.value_or(request.odd && all % 2 == 0 ? all - 1 : all);
  }
  const Sides team = sides(request, machine);
  return team.leaders + team.peers;
}

std::optional<std::string> placement_obstacle(const TeamRequest& request, const Machine& machine) {
  const int size = size_within(request, machine);
  if (request.placement == Placement::same_node && size > machine.first_node) {
    return fmt::format("same_node needs {} ranks on the first node, which has {}", size,
                       machine.first_node);
  }
  if (request.placement != Placement::cross_node) return std::nullopt;
  if (machine.nodes == 1) return "cross_node needs 2 nodes, and the launch has 1";
  const bool has_sides = request.kind == Kind::pairs || request.kind == Kind::fan_in;
  if (has_sides && !all_peers_are_remote(sides(request, machine), machine)) {
    return "cross_node needs more ranks on the other nodes";
  }
  return std::nullopt;
}

std::optional<std::string> obstacle_within(const TeamRequest& request, const Machine& machine) {
  const int size = size_within(request, machine);
  if (const int needed = std::max(size, request.min_ranks); needed > machine.ranks) {
    return fmt::format("needs {} ranks, and {} {}", needed,
                       is_narrowed(request) ? "its nodes give" : "the launch has", machine.ranks);
  }
  if (size < request.min_ranks) {
    return fmt::format("needs {} ranks, and this point has {}", request.min_ranks, size);
  }
  if (const auto per_node = request.ranks_per_node; per_node && request.kind == Kind::group) {
    if (*per_node > machine.smallest_node) {
      return fmt::format("needs {} ranks on each node, and one has {}", *per_node,
                         machine.smallest_node);
    }
    if (size > *per_node * machine.nodes) {
      return fmt::format("needs {} at {} per node, and the launch has {}",
                         plural((size - 1) / *per_node + 1, "node"), *per_node, machine.nodes);
    }
  }
  return placement_obstacle(request, machine);
}

int count_pairings(int ends) { return ends % 2 == 0 ? ends - 1 : ends; }

/// With an odd number of ends, one has nobody.
std::optional<int> partner_of(int end, int pairing, int ends) {
  // The circle method: the last end meets end `pairing`, and the rest pair up around that one.
  const int circle = count_pairings(ends);
  int partner = (2 * pairing - end + circle) % circle;
  if (end == pairing) partner = circle;
  if (end == circle) partner = pairing;
  return partner < ends ? std::optional(partner) : std::nullopt;
}

/// This rank's number in the team, if it is in it. In a round robin, its number among all teams.
std::optional<int> position(const TeamRequest& request, const Machine& machine,
                            const Location& location) {
  const auto below = [](int place, int limit) {
    return place < limit ? std::optional(place) : std::nullopt;
  };
  const int size = size_within(request, machine);
  if (request.kind == Kind::group) {
    if (!request.ranks_per_node) return below(location.rank, size);
    if (location.rank_in_node >= *request.ranks_per_node) return std::nullopt;
    return below(location.node * *request.ranks_per_node + location.rank_in_node, size);
  }
  if (has_ends(request)) {
    const int each = ranks_per_end(request, machine);
    const int limit =
        request.kind == Kind::round_robin ? each * count_ends(request, machine) : size;
    if (!spans_nodes(request, machine)) return below(location.by_node, limit);
    return location.rank_in_node < each ? below(location.node * each + location.rank_in_node, limit)
                                        : std::nullopt;
  }
  const Sides team = sides(request, machine);
  if (location.by_node < team.first_peer) return below(location.by_node, team.leaders);
  return below(location.by_node - team.first_peer + team.leaders, size);
}

/// The part of the launch that the team is placed on. It has equally many ranks on each node.
Machine part_for(const TeamRequest& request, const Machine& machine) {
  if (!is_narrowed(request)) return machine;
  int nodes = request.nodes.value_or(machine.nodes);
  int each = request.ranks_per_node.value_or(machine.smallest_node);
  if (request.kind != Kind::group && request.ranks_per_node) {
    if (nodes == 1 || request.placement == Placement::same_node) {
      nodes = 1;
      each *= 2;  // both ends of each pair
    } else if (request.kind == Kind::pairs) {
      nodes -= nodes % 2;
    }
  }
  return {capped_product(nodes, each), nodes, each, each, each};
}

/// Which of `chosen` evenly spaced places, from 0 up to `last`, this one is.
std::optional<int> among_spaced(std::int64_t place, int chosen, std::int64_t last) {
  if (place == 0 || chosen == 1) return place == 0 ? std::optional(0) : std::nullopt;
  const std::int64_t nth = (place * (chosen - 1) + last - 1) / last;
  return nth * last / (chosen - 1) == place ? std::optional(static_cast<int>(nth)) : std::nullopt;
}

std::optional<Location> place_in(const Machine& part, const TeamRequest& request,
                                 const Machine& machine, const Location& location) {
  if (!is_narrowed(request)) return location;
  const int each = part.first_node;
  const std::optional<int> node = among_spaced(location.node, part.nodes, machine.nodes - 1);
  // Cores lie in a circle: the place after the last would be the first again.
  const std::optional<int> place =
      request.spread ? among_spaced(location.by_core, each + 1, location.node_size)
                     : location.rank_in_node;
  if (!node || !place || *place >= each) return std::nullopt;
  return Location{*node * each + *place, *node, *place, *node * each + *place};
}

}  // namespace

Machine Machine::even(int ranks, int nodes) {
  const int most = (ranks - 1) / nodes + 1;
  return {ranks, nodes, most, ranks / nodes, most};
}

int team_size(const TeamRequest& request, const Machine& machine) {
  return size_within(request, part_for(request, machine));
}

std::optional<std::string> obstacle(const TeamRequest& request, const Machine& machine) {
  if (request.nodes > machine.nodes)
    return fmt::format("needs {} nodes, and the launch has {}", *request.nodes, machine.nodes);
  const Machine part = part_for(request, machine);
  if (is_narrowed(request) && part.first_node > machine.smallest_node) {
    return fmt::format("needs {} ranks on each node, and one has {}", part.first_node,
                       machine.smallest_node);
  }
  if (has_ends(request) && request.ranks_per_node > 1 && !spans_nodes(request, part))
    return "pairs_per_node needs links between 2 nodes or more";
  return obstacle_within(request, part);
}

bool has_many_teams(const TeamRequest& request) { return request.kind == Kind::round_robin; }

int teams_at_once(const TeamRequest& request, const Machine& machine) {
  return has_many_teams(request) ? count_ends(request, part_for(request, machine)) / 2 : 1;
}

std::vector<int> teams_in(const TeamRequest& request, const Machine& machine, int pairing) {
  const int ends = count_ends(request, part_for(request, machine));
  std::vector<int> teams;
  for (int end = 0; end < ends; ++end) {
    if (partner_of(end, pairing, ends) > end) teams.push_back(end);
  }
  return teams;
}

std::vector<int> pairings(const TeamRequest& request, const Machine& machine) {
  const int all =
      has_many_teams(request) ? count_pairings(count_ends(request, part_for(request, machine))) : 1;
  std::vector<int> chosen(std::min(all, request.most_pairings.value_or(all)));
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = static_cast<int>(i * all / chosen.size());
  return chosen;
}

std::optional<TeamPlace> place_in_team(const TeamRequest& request, const Machine& machine,
                                       const Location& location, int pairing) {
  const Machine part = part_for(request, machine);
  const std::optional<Location> own = place_in(part, request, machine, location);
  const std::optional<int> place = own ? position(request, part, *own) : std::nullopt;
  if (!place) return std::nullopt;
  if (!has_many_teams(request)) return TeamPlace{0, *place};
  const int end = *place / ranks_per_end(request, part);
  const std::optional<int> other = partner_of(end, pairing, count_ends(request, part));
  return other ? std::optional(TeamPlace{std::min(end, *other), *place}) : std::nullopt;
}

std::optional<std::string> end_name(const TeamRequest& request, const Machine& machine,
                                    const Location& location, const std::string& host) {
  if (request.kind == Kind::group) return std::nullopt;
  if (request.kind == Kind::fan_in && team_size(request, machine) > 2) return std::nullopt;
  return has_ends(request) && !spans_nodes(request, part_for(request, machine))
             ? fmt::format("{}#{}", host, location.rank_in_node)
             : host;
}

}  // namespace mpibench::system
