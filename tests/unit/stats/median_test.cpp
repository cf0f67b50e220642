#include "stats/median.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "support/random.hpp"

namespace mpibench::stats {
namespace {

TEST(Median, IntervalsAreTheTextbookOrderStatistics) {
  const int cases[][3] = {{6, 1, 6}, {10, 2, 9}, {20, 6, 15}, {100, 40, 61}};
  for (const auto& [n, low, high] : cases) {
    std::vector<double> values(n);
    std::iota(values.rbegin(), values.rend(), 1);
    const Estimate estimate = median_interval(values).value();
    EXPECT_EQ(estimate.value, (n + 1) / 2.0);
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, high);
  }
  EXPECT_FALSE(median_interval({1, 2, 3, 4, 5}));
}

TEST(Median, IntervalsCoverSkewedData) {
  Random random(3);
  for (const int n : {6, 17, 60, 2000}) {
    const int trials = n > 100 ? 300 : 3000;
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<double> values(n);
      for (double& value : values) value = -std::log(1 - random.uniform());
      const Estimate estimate = median_interval(values).value();
      covered += estimate.low <= std::log(2) && std::log(2) <= estimate.high ? 1 : 0;
    }
    EXPECT_GE(covered, trials * (n > 100 ? 0.92 : 0.94)) << n;
  }
}

TEST(Median, PairingCancelsWhatBothSidesShare) {
  const std::vector<double> base{1, 3, 1, 3, 9, 1, 3}, other{2, 6, 2, 6, 18, 2, 6};
  const Estimate ratio = paired_ratio(other, base).value();
  EXPECT_EQ(ratio.low, 2);
  EXPECT_EQ(ratio.high, 2);
}

}  // namespace
}  // namespace mpibench::stats
