#include <gmock/gmock.h>

#include "race/referee.hpp"

namespace mpibench::race {
namespace {

/// Each side announces one plan, and takes a turn at each letter of its script.
std::string points_in_turn(const std::vector<std::pair<std::string, std::string>>& sides) {
  Referee referee(sides.size(), 1);
  for (size_t i = 0; i < sides.size(); ++i) EXPECT_TRUE(referee.hear(i, "ready " + sides[i].first));
  std::vector<size_t> next(sides.size());
  std::string order;
  while (const auto turn = referee.next()) {
    const std::string& script = sides[turn->side].second;
    size_t& at = next[turn->side];
    if (at > 0) order += script[at - 1];
    EXPECT_TRUE(
        referee.hear(turn->side, at < script.size() ? "at " + script.substr(at, 1) : "done"));
    ++at;
  }
  return order;
}

TEST(Referee, SidesMeetAtEachPointWhateverTheySkip) {
  EXPECT_EQ(points_in_turn({{"a b c", "aacc"}, {"a b c", "aabbbcc"}, {"b c d", "bbccd"}}),
            "aaaabbbbbccccccd");
}

TEST(Referee, SidesWithOtherOrdersStillFinish) {
  EXPECT_EQ(points_in_turn({{"a b", "ab"}, {"b a", "ba"}}), "abba");
}

TEST(Referee, EachSideLeadsAsOftenAndGetsTheSameIterations) {
  Referee referee(2, 1);
  for (const size_t side : {0, 1}) referee.hear(side, "ready a");
  const auto ask = [&](size_t side) { referee.hear(side, side == 0 ? "at a m=8" : "at a m=16"); };
  for (int i = 0; i < 2; ++i) ask(referee.next()->side);
  int led = 0;
  for (int i = 0; i < 400; ++i) {
    const Referee::Turn turn = referee.next().value();
    ASSERT_EQ(turn.answer, "go m=16");
    led += static_cast<int>(i % 2 == 0 && turn.side == 0);
    ask(turn.side);
  }
  EXPECT_NEAR(led, 100, 25);
}

TEST(Referee, AMirroredOneGivesTheTurnsOfEachCycleBackwards) {
  const auto order_of = [](bool mirrored) {
    Referee referee(3, 7, mirrored);
    for (size_t side = 0; side < 3; ++side) referee.hear(side, "ready a");
    std::vector<size_t> order;
    for (int i = 0; i < 33; ++i) {
      const size_t side = referee.next()->side;
      referee.hear(side, "at a");
      if (i >= 3) order.push_back(mirrored ? 2 - side : side);
    }
    return order;
  };
  std::vector<size_t> order = order_of(false);
  for (auto cycle = order.begin(); cycle != order.end(); cycle += 3) std::reverse(cycle, cycle + 3);
  EXPECT_EQ(order_of(true), order);
}

TEST(Referee, RefusesNonsense) {
  Referee referee(1, 1);
  EXPECT_FALSE(referee.hear(0, "at a"));
  EXPECT_TRUE(referee.hear(0, "ready a"));
  for (const char* line : {"ready a", "at b", "at", "", "hello"})
    EXPECT_FALSE(referee.hear(0, line));
}

}  // namespace
}  // namespace mpibench::race
