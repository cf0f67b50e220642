#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <set>

#include "support/random.hpp"
#include "system/placement.hpp"

namespace mpibench::system {
namespace {

using Kind = TeamRequest::Kind;
using Placement = TeamRequest::Placement;
using testing::ElementsAre;
using testing::HasSubstr;

Machine machine_of(const std::vector<int>& sizes) {
  return {std::reduce(sizes.begin(), sizes.end()), static_cast<int>(sizes.size()), sizes[0],
          std::ranges::min(sizes), std::ranges::max(sizes)};
}

/// The node of each member of the team, in its order.
std::vector<int> nodes_of(const TeamRequest& request, const std::vector<int>& sizes) {
  std::vector<int> nodes(team_size(request, machine_of(sizes)), -1);
  for (int node = 0, rank = 0; node < std::ssize(sizes); ++node) {
    for (int i = 0; i < sizes[node]; ++i, ++rank) {
      const auto place =
          place_in_team(request, machine_of(sizes), {rank, node, i, rank, sizes[node], i}, 0);
      if (!place) continue;
      EXPECT_EQ(std::exchange(nodes.at(place->position), node), -1);
    }
  }
  return nodes;
}

TEST(Placement, PairsSpanNodesUnlessToldOtherwise) {
  EXPECT_THAT(nodes_of({Kind::pairs, 1}, {4, 4}), ElementsAre(0, 1));
  EXPECT_THAT(nodes_of({Kind::pairs}, {2, 2}), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(nodes_of({Kind::pairs, 1, Placement::same_node}, {4, 4}), ElementsAre(0, 0));
  EXPECT_THAT(nodes_of({Kind::fan_in, 3}, {2, 2, 2}), ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(nodes_of({Kind::bisection}, {2, 2, 2, 2, 2}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(nodes_of({.count = 3, .ranks_per_node = 2}, {4, 4}), ElementsAre(0, 0, 1));
}

TEST(Placement, SomeNodesReachFromTheFirstToTheLast) {
  EXPECT_THAT(nodes_of({.kind = Kind::pairs, .nodes = 2}, {2, 3, 3, 4}), ElementsAre(0, 0, 3, 3));
  EXPECT_THAT(nodes_of({.ranks_per_node = 1, .nodes = 3}, {2, 2, 2, 2, 2}), ElementsAre(0, 2, 4));
  EXPECT_THAT(nodes_of({.ranks_per_node = 2, .odd = true}, {4, 4}), ElementsAre(0, 0, 1));
  EXPECT_THAT(nodes_of({.kind = Kind::pairs, .ranks_per_node = 2, .spread = true}, {4, 4, 4}),
              ElementsAre(0, 0, 2, 2));
  EXPECT_THAT(nodes_of({.kind = Kind::bisection, .ranks_per_node = 2, .spread = true}, {4, 4}),
              ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(obstacle({.nodes = 3}, machine_of({4, 4})).value_or(""), HasSubstr("needs 3 nodes"));
}

TEST(Placement, SpreadRanksAreEvenlySpacedOverTheCoresHoweverTheyAreNumbered) {
  const auto cores_of = [](int each, int cores) {
    std::set<int> taken;
    for (int i = 0; i < cores; ++i) {
      const int core = i / 2 + i % 2 * (cores / 2);  // ranks go to two sockets in turn
      if (place_in_team({.ranks_per_node = each, .spread = true}, Machine::even(cores, 1),
                        {i, 0, i, i, cores, core}, 0))
        taken.insert(core);
    }
    return taken;
  };
  EXPECT_THAT(cores_of(4, 128), ElementsAre(0, 32, 64, 96));
  EXPECT_THAT(cores_of(3, 10), ElementsAre(0, 3, 6));
  EXPECT_THAT(cores_of(4, 4), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(cores_of(1, 8), ElementsAre(0));
}

TEST(Placement, WhatALaunchCannotGiveHasAReason) {
  const auto reason = [](const TeamRequest& request, const std::vector<int>& sizes) {
    return obstacle(request, machine_of(sizes)).value_or("");
  };
  EXPECT_THAT(reason({Kind::pairs, 1}, {1}), HasSubstr("needs 2 ranks"));
  EXPECT_THAT(reason({Kind::pairs, 1, Placement::cross_node}, {4}), HasSubstr("2 nodes"));
  EXPECT_THAT(reason({Kind::pairs, 1, Placement::same_node}, {1, 1}), HasSubstr("first node"));
  EXPECT_THAT(reason({.ranks_per_node = 3}, {4, 2}), HasSubstr("each node"));
  EXPECT_THAT(reason({.count = 4, .ranks_per_node = 1}, {4, 4}), HasSubstr("needs 4 nodes"));
}

TEST(Placement, NoPairIsEverPlacedOtherwiseThanAsked) {
  Random random(5);
  int granted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<int> sizes(1 + random.below(4));
    for (int& size : sizes) size = 1 + static_cast<int>(random.below(5));
    TeamRequest request{Kind::pairs, {}, static_cast<Placement>(random.below(3))};
    if (random.below(3) > 0) request.count = 1 + random.below(4);
    if (obstacle(request, machine_of(sizes))) continue;
    ++granted;
    const std::vector<int> nodes = nodes_of(request, sizes);
    ASSERT_THAT(nodes, testing::Not(testing::Contains(-1)));
    for (size_t i = 0; i < nodes.size() / 2 && request.placement != Placement::automatic; ++i) {
      ASSERT_EQ(nodes[i] == nodes[i + nodes.size() / 2], request.placement == Placement::same_node);
    }
  }
  EXPECT_GT(granted, 1000);
}

TEST(Placement, EveryTwoEndsMeetOnce) {
  for (int ends = 2; ends <= 17; ++ends) {
    const TeamRequest request{Kind::round_robin};
    const Machine machine = Machine::even(ends, ends);
    std::set<std::vector<int>> met;
    for (const int pairing : pairings(request, machine)) {
      std::map<int, std::vector<int>> teams;
      for (int end = 0; end < ends; ++end) {
        if (const auto place = place_in_team(request, machine, {end, end, 0, end}, pairing))
          teams[place->team].push_back(end);
      }
      EXPECT_EQ(std::ssize(teams), teams_at_once(request, machine));
      for (const auto& [number, pair] : teams)
        EXPECT_TRUE(pair.size() == 2 && met.insert(pair).second);
    }
    EXPECT_EQ(std::ssize(met), ends * (ends - 1) / 2);
  }
}

}  // namespace
}  // namespace mpibench::system
