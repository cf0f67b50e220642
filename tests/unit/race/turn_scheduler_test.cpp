#include <gmock/gmock.h>

#include "race/turn_scheduler.hpp"

namespace mpibench::race {
namespace {

/// Each side announces one plan, and takes a turn at each letter of its script.
std::string points_in_turn(const std::vector<std::pair<std::string, std::string>>& sides) {
  TurnScheduler scheduler(sides.size(), 1);
  for (size_t i = 0; i < sides.size(); ++i)
    EXPECT_TRUE(scheduler.hear(i, "ready " + sides[i].first));
  std::vector<size_t> next(sides.size());
  std::string order;
  while (const auto turn = scheduler.next()) {
    const std::string& script = sides[turn->side].second;
    size_t& at = next[turn->side];
    if (at > 0) order += script[at - 1];
    EXPECT_TRUE(
        scheduler.hear(turn->side, at < script.size() ? "at " + script.substr(at, 1) : "done"));
    ++at;
  }
  return order;
}

TEST(TurnScheduler, SidesMeetAtEachPointWhateverTheySkip) {
  EXPECT_EQ(points_in_turn({{"a b c", "aacc"}, {"a b c", "aabbbcc"}, {"b c d", "bbccd"}}),
            "aaaabbbbbccccccd");
}

TEST(TurnScheduler, SidesWithOtherOrdersStillFinish) {
  EXPECT_EQ(points_in_turn({{"a b", "ab"}, {"b a", "ba"}}), "abba");
}

TEST(TurnScheduler, EachSideLeadsAsOftenAndGetsTheSameIterations) {
  TurnScheduler scheduler(2, 1);
  for (const size_t side : {0, 1}) scheduler.hear(side, "ready a");
  const auto ask = [&](size_t side) { scheduler.hear(side, side == 0 ? "at a m=8" : "at a m=16"); };
  for (int i = 0; i < 2; ++i) ask(scheduler.next()->side);
  int led = 0;
  for (int i = 0; i < 400; ++i) {
    const TurnScheduler::Turn turn = scheduler.next().value();
    ASSERT_EQ(turn.answer, "go m=16");
    led += static_cast<int>(i % 2 == 0 && turn.side == 0);
    ask(turn.side);
  }
  EXPECT_NEAR(led, 100, 25);
}

TEST(TurnScheduler, AMirroredOneGivesTheTurnsOfEachCycleBackwards) {
  const auto order_of = [](bool mirrored) {
    TurnScheduler scheduler(3, 7, mirrored);
    for (size_t side = 0; side < 3; ++side) scheduler.hear(side, "ready a");
    std::vector<size_t> order;
    for (int i = 0; i < 33; ++i) {
      const size_t side = scheduler.next()->side;
      scheduler.hear(side, "at a");
      if (i >= 3) order.push_back(mirrored ? 2 - side : side);
    }
    return order;
  };
  std::vector<size_t> order = order_of(false);
  for (auto cycle = order.begin(); cycle != order.end(); cycle += 3) std::reverse(cycle, cycle + 3);
  EXPECT_EQ(order_of(true), order);
}

TEST(TurnScheduler, RefusesNonsense) {
  TurnScheduler scheduler(1, 1);
  EXPECT_FALSE(scheduler.hear(0, "at a"));
  EXPECT_TRUE(scheduler.hear(0, "ready a"));
  for (const char* line : {"ready a", "at b", "at", "", "hello"})
    EXPECT_FALSE(scheduler.hear(0, line));
}

}  // namespace
}  // namespace mpibench::race
