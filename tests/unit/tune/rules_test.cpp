#include "tune/rules.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "support/random.hpp"

namespace mpibench::tune {
namespace {

using testing::ElementsAre;

constexpr int allreduce = 2, bcast = 7;

TEST(Rules, AMeasuredSizeSpeaksOnlyForItsNeighbourhood) {
  EXPECT_THAT(ranges_around({8, 32, 4096, 16384}),
              ElementsAre(SizeRange{0, 16}, SizeRange{16, 96}, SizeRange{1365, 8192},
                          SizeRange{8192, 49152}));
  EXPECT_THAT(ranges_around({0, 1, 2}),
              ElementsAre(SizeRange{0, 1}, SizeRange{1, 2}, SizeRange{2, 6}));
}

TEST(Rules, OtherRanksAndSizesKeepTheLibrarysChoice) {
  Rules rules;
  rules.set(allreduce, 4, {2000, 8000}, {3, 4});
  const Rules read(rules.text());
  EXPECT_EQ(read.at(allreduce, 4, 2000).algorithm, 3);
  EXPECT_EQ(read.at(allreduce, 4, 7999).algorithm, 3);
  for (const auto& [ranks, size] : {std::pair(4, 1999), {4, 8000}, {2, 4000}, {3, 4000}, {5, 4000}})
    EXPECT_EQ(read.at(allreduce, ranks, size).algorithm, 0) << ranks << " ranks, " << size << " B";
}

TEST(Rules, ASitesRulesHoldWhereverOursDoNot) {
  const std::string site = "2\n2 # allreduce\n1\n64\n2\n0 1 0 0\n2000 4 0 0\n7 1 8 1 0 6 0 1024\n";
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const int ranks = 2 + static_cast<int>(random.below(100));
    const std::int64_t from = random.below(4000), to = from + 1 + random.below(4000);
    Rules rules(site);
    rules.set(allreduce, ranks, {from, to}, {6});
    const Rules read(rules.text());
    for (const int near : {2, ranks - 1, ranks, ranks + 1, 1000}) {
      for (const std::int64_t size : {from, to - 1, to, from / 2, std::int64_t{1} << 40}) {
        const bool is_ours = near == ranks && from <= size && size < to;
        ASSERT_EQ(read.at(allreduce, near, size).algorithm, is_ours ? 6 : size < 2000 ? 1 : 4);
        ASSERT_EQ(read.at(bcast, near, size).segment_size, 1024);
      }
    }
  }
}

TEST(Rules, AFileThatTheLibraryWouldDropIsRefused) {
  EXPECT_THROW(Rules("1 2 1 64 1 8 1 0 0"), InputError);
  EXPECT_THROW(Rules("1 2 1 64 2 0 1 0 0"), InputError);
  EXPECT_THROW(Rules("{\"rule_file_version\": 3}"), InputError);
}

}  // namespace
}  // namespace mpibench::tune
