#include <gmock/gmock.h>

#include "experiments/allreduce/swing_schedule.hpp"

namespace mpibench::experiments {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Swing, RankZeroOfEightGivesFragmentedParts) {
  EXPECT_THAT(swing_schedule(0, 8, false),
              ElementsAre(FieldsAre(1, ElementsAre(1, 2, 5, 6), ElementsAre(0, 3, 4, 7)),
                          FieldsAre(7, ElementsAre(4, 7), ElementsAre(0, 3)),
                          FieldsAre(3, ElementsAre(3), ElementsAre(0))));
}

TEST(Swing, PeersAgreeAndPermutedPartsAreContiguous) {
  for (int ranks = 2; ranks <= 64; ranks *= 2) {
    for (int rank = 0; rank < ranks; ++rank) {
      for (int i = 0; const SwingStep& step : swing_schedule(rank, ranks, true)) {
        EXPECT_THAT(swing_schedule(step.peer, ranks, true)[i++],
                    FieldsAre(rank, step.kept, step.given));
        EXPECT_EQ(step.given.back() - step.given.front() + 1, ranks >> i);
      }
    }
  }
}

}  // namespace
}  // namespace mpibench::experiments
