#include <gmock/gmock.h>

#include <cmath>

#include "analysis/race.hpp"
#include "report/race.hpp"
#include "support/random.hpp"

namespace mpibench::analysis {
namespace {

using compare::Verdict;

/// Two sides on a machine whose state triples the times in some turns. Each launch is also off by
/// about 0.5% at each of its 20 rows, and the second side's first row is `factor` times slower.
Race race_of(Random& random, double factor, int sets = 10, double stray = 1, double noise = 0.01,
             double first_gains = 1) {
  std::array<std::vector<results::Row>, 2> rows;
  std::array<std::vector<SideResults::Set>, 2> turns;
  for (int set = 0; set < sets; ++set) {
    for (const int side : {0, 1}) turns[side].push_back({std::to_string(2 * set + side)});
    for (std::int64_t bytes = 0; bytes < 20; ++bytes) {
      std::vector<double> states(9);
      for (double& state : states) state = random.below(2) == 0 ? 1 : 3;
      for (const int side : {0, 1}) {
        double own = 1 + noise * (random.uniform() + random.uniform() + random.uniform() - 1.5);
        if (side == 1) own *= (bytes == 0 ? factor : 1) * (set == 0 ? stray : 1);
        if (side == set % 2) own /= first_gains;
        SideResults::Set& launch = turns[side].back();
        rows[side].push_back(
            {.run_id = launch.run_id, .bytes = bytes, .median_us = own * states[side]});
        for (const double state : states)
          launch.turns[rows[side].back().key().label()].push_back(own * state);
      }
    }
  }
  return judge_race({{"old", Dataset(rows[0]), turns[0]}, {"new", Dataset(rows[1]), turns[1]}},
                    {0.02});
}

TEST(Race, FindsThreePercentWhateverTheMachineDoesAndDespiteAStraySet) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Race race = race_of(random, 1.03, 10, trial % 2 == 0 ? 1 : 5);
    const compare::Comparison& found = race.candidates.at(0).comparison;
    ASSERT_EQ(found.count(Verdict::regressed), 1);
    EXPECT_EQ(found.points[0].key.bytes, 0);
    EXPECT_NEAR(found.points[0].figure.change, 0.03, 0.01);
    EXPECT_EQ(found.count(Verdict::unchanged), 19);
    EXPECT_EQ(race.exit_code(), ExitCode::gate_failed);
  }
}

TEST(Race, AGainFromGoingFirstCancelsBetweenMirroredSets) {
  Random random(4);
  const compare::Comparison found =
      race_of(random, 1.06, 10, 1, 0.005, 1.1).candidates.at(0).comparison;
  EXPECT_EQ(found.count(Verdict::regressed), 1);
  EXPECT_EQ(found.count(Verdict::unchanged), 19);
}

TEST(Race, EachOutcomeHasItsOwnWordAndSaysWhatCouldHide) {
  Random random(2);
  const auto text = [&](double factor, int sets) {
    return report::page_of(race_of(random, factor, sets), false).markdown();
  };
  EXPECT_THAT(
      text(1, 10),
      testing::ContainsRegex(
          "^### new against old, no effect: 20 unchanged.*could still hide: up to .0\\.[0-9]%"));
  EXPECT_THAT(text(0.9, 10), testing::StartsWith("### new against old, faster: 1 improved"));
  EXPECT_THAT(text(1.1, 10), testing::StartsWith("### new against old, slower: 1 regressed"));
  EXPECT_THAT(text(2, 4), testing::StartsWith("### new against old, undecided"));
  EXPECT_THAT(report::page_of(race_of(random, 1, 10, 1, 0.2), false).markdown(),
              testing::StartsWith("### new against old, no change found"));
}

}  // namespace
}  // namespace mpibench::analysis
