#include "results/import/agreement.hpp"

#include <gtest/gtest.h>

namespace mpibench::results {
namespace {

TEST(Agreement, OsuDiffersFromOtherToolsOnlyWhereThatWasMeasured) {
  const auto differs = [](const Row& row, const char* tool, const char* other) {
    return !known_disagreement(row, tool, other).empty();
  };
  Row put{.experiment = "rma", .method = "lock_flush", .bytes = 8};
  EXPECT_TRUE(differs(put, "", "osu"));
  EXPECT_FALSE(differs(put, "osu", "osu"));
  put.bytes = 1 << 20;
  EXPECT_FALSE(differs(put, "", "osu"));

  Row gathered{.experiment = "collective",
               .method = "blocking",
               .params = "operation=allgatherv",
               .bytes = 1 << 20};
  EXPECT_TRUE(differs(gathered, "osu", "imb"));
  EXPECT_FALSE(differs(gathered, "", "imb"));
  gathered.params = "operation=allgather";
  EXPECT_FALSE(differs(gathered, "osu", "imb"));
}

}  // namespace
}  // namespace mpibench::results
