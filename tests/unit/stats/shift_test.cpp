#include "stats/shift.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "stats/outliers.hpp"
#include "stats/ramp.hpp"
#include "stats/significance.hpp"
#include "stats/steps.hpp"

namespace mpibench::stats {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

TEST(Shift, IsStudentsTwoSampleTest) {
  // Both variances are 1, so the error is sqrt(2/3); t(4 degrees, 97.5%) is 2.776.
  const Shift shift = estimate_shift(std::vector<double>{1, 2, 3, 4, 5, 6}, 3);
  EXPECT_DOUBLE_EQ(shift.value, 3);
  EXPECT_NEAR(shift.standard_error, 0.8165, 1e-4);
  EXPECT_NEAR(shift.interval().high, 3 + 2.7764 * 0.8165, 1e-3);
  EXPECT_NEAR(shift.p_value(), 0.010656, 1e-5);
}

TEST(Shift, TakesOutWhatACovariateExplains) {
  const std::vector<Covariate> covariates{{0, 1, 2, 0, 3, 1, 4, 2}, {5, 5, 5, 5, 9, 9, 9, 9}};
  const std::vector<double> values{0, 2, 4, 0, 7, 3, 9, 5};
  const Shift shift = estimate_shift(values, 4, covariates);
  EXPECT_NEAR(shift.value, 1, 1e-9);
  EXPECT_EQ(shift.degrees_of_freedom, 5) << "the second covariate has no slope to fit";
}

TEST(Significance, Holm) {
  EXPECT_THAT(holm(std::vector{0.04, 0.01, 0.03, 0.9}),
              Pointwise(DoubleNear(1e-12), {0.09, 0.04, 0.09, 0.9}));
}

TEST(Significance, CountsTheWaysToPartTwoGroups) {
  EXPECT_NEAR(least_rank_p_value(3, 3), 1.0 / 20, 1e-12);
  EXPECT_NEAR(separation_p_value(std::vector<double>{0, 0, 0, 1, 1, 1, 1, 0}, 4, 0.5), 17.0 / 70,
              1e-12);
}

TEST(Shift, PredictsEachValueFromTheOthers) {
  const Shift error = prediction_errors(std::vector<double>{1, 2, 3, 10, 4, 5, 6}, 4, {})[3];
  EXPECT_NEAR(error.value, 8, 1e-9);
  EXPECT_NEAR(error.standard_error, std::sqrt(1 + 1.0 / 3), 1e-9);
  EXPECT_EQ(error.degrees_of_freedom, 4);
}

TEST(Strays, LieFarFromTheirOwnGroup) {
  const std::vector<double> values{0, 0.01, 0.3, -0.01, 0.02, 0.2, 0.21, 0.19, 0.2, 0.22};
  EXPECT_THAT(find_strays(values, 5), ElementsAre(2));
}

TEST(Ramp, FindsItsEndsAndItsRise) {
  std::vector<double> values(40);
  for (size_t i = 0; i < values.size(); ++i) values[i] = 5 + 2 * Ramp{10, 25}.share_at(i);
  const Ramp ramp = best_ramp(values, 6).value_or(Ramp{});
  EXPECT_EQ(std::pair(ramp.first, ramp.last), (std::pair<size_t, size_t>(10, 25)));
  EXPECT_NEAR(ramp.rise.value, 2, 1e-9);
  EXPECT_NEAR(ramp.misfit, 0, 1e-9);
}

TEST(Steps, FindsABumpAndPassesOverASpike) {
  std::vector<double> values(100, 1.0);
  std::fill(values.begin() + 60, values.begin() + 66, 2.0);
  values[20] = 50;
  EXPECT_THAT(possible_steps(values, 3), ElementsAre(60, 66));
}

}  // namespace
}  // namespace mpibench::stats
