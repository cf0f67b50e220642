#include "measure/rounds.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>

#include "stats/median.hpp"

namespace mpibench::measure {
namespace {

using testing::Each;
using testing::SizeIs;

/// A fake clock, and methods with known medians and log-normal noise.
struct FakeBench : Bench {
  FakeBench(std::vector<double> seconds, double spread, int seed = 1)
      : medians(std::move(seconds)), noise(spread), random(seed) {}

  std::vector<Sample> run_round(std::span<const Slot> slots) override {
    std::vector<Sample> samples;
    for (const Slot& slot : slots) {
      const double normal = std::sqrt(-2 * std::log(1 - random.uniform())) *
                            std::cos(2 * std::numbers::pi * random.uniform());
      const auto count = static_cast<double>(slot.iterations);
      const double mood = Random(salt + static_cast<std::uint64_t>(clock * 1e3)).uniform() - 0.5;
      const double each = medians[slot.method] * std::exp(moods * mood) * std::exp(noise * normal) +
                          std::exchange(cold_start, 0) / count;
      const bool disturbed = busy > 0 && random.uniform() < busy;
      const double taken = each + (disturbed ? 3e-3 / count : 0);
      samples.push_back({taken, taken, disturbed});
      clock += taken * count;
    }
    first = slots[0].method;
    return samples;
  }
  void keep_round() override { ++went_first[first]; }
  double probe() override {
    clock += 150e-6;
    probing += 150e-6;
    return 150e-6;
  }
  double elapsed() const override { return clock; }
  std::int64_t agree(std::int64_t value) override { return value; }

  void await_turn(std::span<Slot> slots) override {
    ++turns;
    for (Slot& slot : slots) slot.iterations *= 2;
  }

  Rounds run(Sampling sampling) {
    sampling.methods = medians.size();
    Random order(7);
    return sample_rounds(*this, sampling, order);
  }

  std::vector<double> medians;
  double noise;
  Random random;
  std::uint64_t salt = random.next();
  double cold_start = 0, clock = 0, probing = 0;
  std::map<size_t, int> went_first;
  size_t turns = 0, first = 0;
  /// The chance that another process takes the core for 3 ms during a sample.
  double busy = 0;
  /// The spread of a factor on all times that is drawn anew every millisecond.
  double moods = 0;
};

TEST(Rounds, IntervalsKeepTheirCoverageWithStoppingOn) {
  constexpr int trials = 1500;
  for (const double noise : {0.02, 0.05, 0.1}) {
    int times = 0, ratios = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const Rounds rounds = FakeBench({1e-6, 2e-6}, noise, trial).run({.max_time = 1});
      const auto time = stats::serial_median_interval(rounds.seconds[0]).value();
      const auto ratio = stats::paired_ratio(rounds.seconds[1], rounds.seconds[0]).value();
      times += time.low <= 1e-6 && 1e-6 <= time.high ? 1 : 0;
      ratios += ratio.low <= 2 && 2 <= ratio.high ? 1 : 0;
      ASSERT_LE(std::max(time.relative_width(), ratio.relative_width()), 0.02);
    }
    EXPECT_GE(times, 0.94 * trials) << noise;
    EXPECT_GE(ratios, 0.94 * trials) << noise;
  }
}

TEST(Rounds, IntervalsAllowForMoodsThatOutlastARound) {
  constexpr int trials = 200;
  for (const double moods : {0.05, 0.5}) {
    int held = 0, held_by_half = 0;
    for (int trial = 0; trial < trials; ++trial) {
      FakeBench bench({1e-6}, 0.003, trial);
      bench.moods = moods;
      const auto time =
          stats::serial_median_interval(bench.run({.max_time = 0.05}).seconds[0]).value();
      held += static_cast<int>(time.low <= 1e-6 && 1e-6 <= time.high);
      held_by_half +=
          static_cast<int>(time.low + time.value <= 2e-6 && 2e-6 <= time.high + time.value);
    }
    EXPECT_GE(held, 0.88 * trials) << moods;
    EXPECT_LT(held_by_half, 0.85 * trials) << "they are wider than they need be";
  }
}

TEST(Rounds, IntervalsHoldTheMedianOverTimeThoughFastPhasesGetMoreSamples) {
  constexpr int trials = 60;
  int held = 0, held_by_samples_alone = 0;
  for (int trial = 0; trial < trials; ++trial) {
    FakeBench bench({25e-6}, 0.003, trial);
    bench.moods = 0.85;  // about ±40%
    const std::vector<double> times = bench.run({}).seconds[0];
    const auto holds = [](const stats::Estimate& it) {
      return static_cast<int>(it.low <= 25e-6 && 25e-6 <= it.high);
    };
    held += holds(stats::duration_interval(times).value());
    held_by_samples_alone += holds(stats::serial_median_interval(times).value());
  }
  EXPECT_GE(held, 0.9 * trials);
  EXPECT_LT(held_by_samples_alone, 0.8 * trials);
}

TEST(Rounds, ADisturbedSampleIsDoneAgain) {
  FakeBench bench({1e-6, 2e-6}, 0);
  bench.busy = 0.2;
  const Rounds rounds = bench.run({});
  EXPECT_THAT(rounds.seconds, testing::ElementsAre(Each(1e-6), Each(2e-6)));
  EXPECT_GE(rounds.seconds[0].size(), 24);
  EXPECT_FALSE(rounds.disturbed);
}

TEST(Rounds, ADisturbanceThatPersistsIsReportedInTime) {
  for (const double busy : {0.9, 1.0}) {
    for (const bool in_turns : {false, true}) {
      FakeBench bench({1e-6, 2e-6}, 0);
      bench.busy = busy;
      const Rounds rounds = bench.run({.fewest_turns = in_turns ? 64 : 0});
      EXPECT_TRUE(rounds.disturbed);
      EXPECT_GE(rounds.seconds[0].size(), stats::min_interval_samples);
      EXPECT_LT(bench.clock, in_turns ? 0.85 : 0.3);
    }
  }
}

TEST(Rounds, InARaceEveryTurnHasRoundsWithTheAgreedIterations) {
  FakeBench bench({1e-6}, 0);
  const Rounds rounds = bench.run({.fewest_turns = 64});
  EXPECT_EQ(rounds.iterations[0], 128);
  EXPECT_GE(bench.turns, 64);
  EXPECT_EQ(rounds.turn_ends.size(), bench.turns);
  EXPECT_EQ(std::ranges::adjacent_find(rounds.turn_ends), rounds.turn_ends.end());
}

TEST(Rounds, QuietPointsStopEarlyAndNoisyOnesAtTheTimeLimit) {
  FakeBench quiet({1e-6}, 0.001), noisy({1e-6}, 1);
  quiet.run({});
  noisy.run({});
  EXPECT_LT(quiet.clock, 0.025);
  EXPECT_NEAR(noisy.clock, 0.25, 0.01);
}

TEST(Rounds, ASlowPointStillGetsAnInterval) {
  EXPECT_THAT(FakeBench({1, 2}, 0.1).run({}).seconds, Each(SizeIs(stats::min_interval_samples)));
}

TEST(Rounds, AColdStartSpoilsNeitherSamplesNorCalibration) {
  FakeBench bench({1e-6}, 0);
  bench.cold_start = 600e-6;
  const Rounds rounds = bench.run({});
  EXPECT_EQ(rounds.iterations[0], 64);
  EXPECT_THAT(rounds.seconds[0], Each(1e-6));
}

TEST(Rounds, SamplesHideASlowClockAndAreWholeSequences) {
  const Rounds rounds = FakeBench({1e-7, 1e-3}, 0).run({.sequence = 24, .clock_cost = 5e-6});
  EXPECT_GE(rounds.iterations[0] * 1e-7, 200 * 5e-6);
  EXPECT_EQ(rounds.iterations[0] % 24, 0);
  EXPECT_EQ(rounds.iterations[1], 24);
}

TEST(Rounds, EachMethodGoesFirstAsOftenAndProbesStayCheap) {
  FakeBench bench({1e-6, 1e-6, 1e-6}, 1);
  const auto rounds = static_cast<double>(bench.run({.max_time = 2}).seconds[0].size());
  for (size_t method = 0; method < 3; ++method) {
    EXPECT_NEAR(bench.went_first[method] / rounds, 1 / 3.0, 0.04);
  }
  EXPECT_GT(bench.probing, 0.02 * bench.clock);
  EXPECT_LT(bench.probing, 0.05 * bench.clock);
}

TEST(Rounds, TailLatenciesGetEnoughOperations) {
  const Rounds rounds = FakeBench({150e-6}, 0).run({.min_iterations = 1000});
  EXPECT_GE(rounds.iterations[0] * std::ssize(rounds.seconds[0]), 1000);
}

}  // namespace
}  // namespace mpibench::measure
