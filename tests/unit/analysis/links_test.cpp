#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "analysis/links/links.hpp"
#include "report/links.hpp"
#include "scenario/catalogue.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Slowdown = std::function<double(int, int)>;

/// All pairs of n1, n2, ..., whose healthy times lie anywhere within a factor of `spread`.
std::vector<Row> links(int hosts, const Slowdown& slowdown, double spread = 1.05, int seed = 0,
                       std::int64_t bytes = 1 << 20) {
  Random random(seed);
  std::vector<Row> rows;
  for (int a = 1; a <= hosts; ++a) {
    for (int b = a + 1; b <= hosts; ++b) {
      Row& row = rows.emplace_back();
      row.benchmark = row.experiment = "links";
      row.host_a = "n" + std::to_string(a);
      row.host_b = "n" + std::to_string(b);
      row.params = "pair=" + row.host_a + ":" + row.host_b;
      row.bytes = bytes;
      row.median_us = 100 * slowdown(a, b) * std::pow(spread, random.uniform());
      row.mb_per_s = static_cast<double>(bytes) / *row.median_us;
    }
  }
  return rows;
}

Slowdown slow_node(int node, double factor) {
  return [=](int a, int b) { return a == node || b == node ? factor : 1; };
}

std::vector<std::string> named(const std::vector<Row>& rows, std::optional<double> factor = {}) {
  std::vector<std::string> names;
  const std::vector<Network> networks = analyse_links(Dataset(rows, scenario::catalogue()), factor);
  for (const LinkFault& fault : networks.at(0).faults) names.push_back(join(fault.hosts, "-"));
  return names;
}

std::string summary_of(const std::vector<Row>& rows) {
  return report::page_of(analyse_links(Dataset(rows, scenario::catalogue()))).terminal();
}

TEST(Links, OneSlowHostOfFourNoisyOnesIsTheOnlyOneNamed) {
  for (int seed = 0; seed < 200; ++seed) {
    EXPECT_THAT(named(links(4, slow_node(3, 8), 2, seed)), ElementsAre("n3")) << seed;
    EXPECT_THAT(named(links(4, slow_node(3, 1), 2, seed)), IsEmpty()) << seed;
    EXPECT_THAT(named(links(4, slow_node(3, 1), 4, seed, 8)), IsEmpty()) << seed;
  }
}

TEST(Links, AnEvenNetworkShowsSmallerFaults) {
  EXPECT_THAT(named(links(16, slow_node(10, 1.7))), ElementsAre("n10"));
  EXPECT_THAT(named(links(16, slow_node(10, 1.3))), IsEmpty());
  EXPECT_THAT(named(links(16, slow_node(10, 1.3)), 1.2), ElementsAre("n10"));
}

TEST(Links, SeesManySlowNodes) {
  for (const int slow : {7, 10, 13}) {
    const auto rows = links(16, [=](int a, int) { return a <= slow ? 4 : 1; });
    EXPECT_EQ(named(rows).size(), slow);
    EXPECT_THAT(summary_of(rows), HasSubstr(std::to_string(slow) + " slow nodes"));
  }
}

bool is_in_doubt(const std::vector<Row>& rows, std::optional<double> factor = {}) {
  return analyse_links(Dataset(rows, scenario::catalogue()), factor).at(0).has_fast_links();
}

TEST(Links, NoNumberOfSlowNodesPassesWhileTwoAreSound) {
  for (const int hosts : {3, 4, 5, 8, 32}) {
    for (int sound = 2; sound < hosts; ++sound) {
      const auto rows = links(hosts, [=](int, int b) { return b > sound ? 4 : 1; });
      EXPECT_TRUE(!named(rows).empty() || is_in_doubt(rows)) << sound << " of " << hosts;
    }
  }
  const auto rows = links(
      5, [](int a, int) { return a <= 3 ? 4 : 1; }, 1);
  EXPECT_THAT(summary_of(rows), HasSubstr("1 link is 4.0× faster at 1 MiB than the other 9"));
  EXPECT_FALSE(is_in_doubt(rows, 5));
}

TEST(Links, NeitherNoiseNorNearPairsRaiseADoubt) {
  for (int seed = 0; seed < 50; ++seed) {
    EXPECT_FALSE(is_in_doubt(links(4 + seed % 5, slow_node(1, 1), 2, seed))) << seed;
    EXPECT_FALSE(is_in_doubt(links(4 + seed % 5, slow_node(1, 1), 4, seed, 8))) << seed;
  }
  EXPECT_FALSE(
      is_in_doubt(links(32, [](int a, int b) { return b == 2 || (a == 3 && b == 4) ? 0.3 : 1; })));
}

TEST(Links, SaysWhatShareWasMeasured) {
  std::vector<Row> rows = links(5, slow_node(1, 1));
  EXPECT_THAT(summary_of(rows), HasSubstr("100% of the links between 5 nodes were measured"));
  rows.resize(6);
  EXPECT_THAT(summary_of(rows), HasSubstr("no slow link in the 60% of the links"));
}

TEST(Links, TellsGroupsFromFaults) {
  for (const std::int64_t bytes : {8, 1 << 20}) {
    for (const int per_switch : {4, 8, 16}) {
      const auto apart = [=](int a, int b) {
        return (a - 1) / per_switch == (b - 1) / per_switch ? 1 : 2.2;
      };
      const auto with_fault = [=](int a, int b) { return apart(a, b) * slow_node(5, 8)(a, b); };
      EXPECT_THAT(named(links(32, apart, 1.05, 0, bytes)), IsEmpty());
      EXPECT_THAT(summary_of(links(32, apart, 1.05, 0, bytes)),
                  HasSubstr(std::to_string(32 / per_switch) + " groups of nodes"));
      EXPECT_THAT(named(links(32, with_fault, 1.05, 0, bytes)), ElementsAre("n5"));
    }
  }
  EXPECT_EQ(named(links(8, [](int a, int b) { return a <= 4 && b > 4 ? 50 : 1; })).size(), 16);
  EXPECT_THAT(named(links(32, [](int, int b) { return b == 2 ? 0.3 : 1; })), IsEmpty());
}

TEST(Links, ALinkThatFailsTwiceIsOneFault) {
  std::vector<Row> rows;
  for (const char* launch : {"1", "2"}) {
    for (Row row : links(4, slow_node(1, 1))) {
      row.run_id = launch;
      if (row.host_a == "n1") row.status = results::Status::invalid;
      rows.push_back(row);
    }
  }
  EXPECT_THAT(named(rows), ElementsAre("n1-n2", "n1-n3", "n1-n4"));
  EXPECT_THAT(summary_of(rows), HasSubstr("in 2 launches"));
}

TEST(Links, TellsNodesFromLinks) {
  const auto faults = [](int a, int b) {
    return a == 2 || b == 2 || a == 7 || b == 7 || (a == 3 && (b == 4 || b == 10)) ? 5 : 1;
  };
  EXPECT_THAT(named(links(12, faults)), ElementsAre("n2", "n7", "n3-n10", "n3-n4"));
  EXPECT_THAT(named(links(4, [](int a, int) { return a < 3 ? 8 : 1; })), ElementsAre("n1", "n2"));
  EXPECT_THAT(named(links(3, slow_node(1, 8))), ElementsAre("n1"));
  EXPECT_THAT(named(links(4, [](int a, int b) { return a + b == 3 ? 8 : 1; })),
              ElementsAre("n1-n2"));
}

TEST(Links, ASlowNodeExplainsItsLinksAtOtherSizes) {
  std::vector<Row> rows = links(4, slow_node(1, 8));
  const auto one_link = [](int a, int b) { return a + b == 3 ? 20 : 1; };
  std::ranges::copy(links(4, one_link, 1.05, 0, 8), std::back_inserter(rows));
  EXPECT_THAT(named(rows), ElementsAre("n1"));
}

TEST(Links, SuspectsAreMeasuredAgainOnce) {
  std::vector<Row> rows = links(4, slow_node(1, 8));
  EXPECT_THAT(suspect_links(rows), ElementsAre(0, 1, 2));
  rows[1].note = note_measured_alone;
  EXPECT_THAT(suspect_links(rows), ElementsAre(0, 2));
  EXPECT_THAT(suspect_links(links(4, slow_node(1, 1))), IsEmpty());
}

TEST(Links, LinksHeldUpByASlowPairAreSuspectsToo) {
  const auto held_up = [](int a, int b) { return a == 3 || b == 3 ? 7 : b == 4 ? 3 : 1; };
  EXPECT_THAT(suspect_links(links(4, held_up)), ElementsAre(1, 2, 3, 4, 5));
}

TEST(Links, TheSummarySaysWhatCanBeSaid) {
  EXPECT_EQ(summary_of({}), "");
  EXPECT_THAT(summary_of(links(2, slow_node(1, 8))), HasSubstr("too few links"));
  EXPECT_THAT(summary_of(links(4, slow_node(1, 1))), HasSubstr("no slow node and no slow link"));
  EXPECT_THAT(summary_of(links(4, slow_node(2, 8), 1)),
              HasSubstr("slow node n2: 3 of its 3 links are 8.0× slower at 1 MiB"));
  std::vector<Row> rows = links(4, slow_node(1, 1));
  rows[0].status = results::Status::invalid;
  EXPECT_THAT(summary_of(rows), HasSubstr("failed link n1 - n2: invalid at 1 MiB"));
}

}  // namespace
}  // namespace mpibench::analysis
