#include <gmock/gmock.h>

#include "measure/shared_clock.hpp"

namespace mpibench::measure {
namespace {

TEST(ClockModel, FollowsAnOffsetAndADriftForAsLongAsItHasWatchedThem) {
  const auto other = [](double local) { return 30 + 1.05 * local; };
  ClockModel model;
  for (const double local : {2.0, 3.0}) model.observe(local, other(local) - local);
  EXPECT_NEAR(model.to_shared(3.9), other(3.9), 1e-9);
  EXPECT_NEAR(model.to_local(other(3.9)), 3.9, 1e-9);
  EXPECT_FALSE(model.is_stale(3.9));
  EXPECT_TRUE(model.is_stale(4.1));
}

}  // namespace
}  // namespace mpibench::measure
