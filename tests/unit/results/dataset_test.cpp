#include "results/dataset.hpp"

#include <gmock/gmock.h>

#include "support/random.hpp"

namespace mpibench::results {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

/// Runs are named after the hour in which they start.
void add_run(std::vector<Row>& rows, int hour, std::initializer_list<std::int64_t> sizes,
             Row row = {}) {
  row.run_id = std::to_string(hour);
  row.timestamp = "2026-01-01T0" + row.run_id + ":00:00Z";
  row.median_us = hour;
  for (const std::int64_t bytes : sizes) rows.emplace_back(row).bytes = bytes;
}

Names launches_of(const std::vector<Row>& rows) {
  Names names;
  const Dataset dataset(rows);
  for (const Launch& launch : dataset.launches()) {
    names.push_back(launch.run_id);
    for (const std::string& id : launch.resumed_by) names.back() += "+" + id;
  }
  return names;
}

TEST(Dataset, KeepsAnotherSystemsRowsThoughTheirRunIdIsKnown) {
  std::vector<Row> rows;
  add_run(rows, 1, {8}, {.system = "a"});
  add_run(rows, 1, {8}, {.system = "b"});
  add_run(rows, 1, {8}, {.system = "a"});
  EXPECT_THAT(launches_of(rows), ElementsAre("1", "1"));
}

TEST(Dataset, JoinsStoredResumedRunsAndDropsCopiesInAnyOrder) {
  std::vector<Row> rows;
  add_run(rows, 1, {1, 2});
  add_run(rows, 2, {1});
  add_run(rows, 3, {1, 2, 3});
  add_run(rows, 4, {3});
  add_run(rows, 5, {2});
  add_run(rows, 6, {3});
  add_run(rows, 3, {1, 2, 3});
  Random random(1);
  for (int i = 0; i < 50; ++i, random.shuffle(rows)) {
    ASSERT_THAT(launches_of(rows), ElementsAre("1+4", "2+5+6", "3"));
    const Dataset dataset(rows);
    ASSERT_THAT(
        dataset.find({.bytes = 3})->timings,
        ElementsAre(testing::Field(&Result::median_us, 4), testing::Field(&Result::median_us, 6),
                    testing::Field(&Result::median_us, 3)));
  }
}

TEST(Dataset, JoinsTodaysRunsOnlyToTheLaunchThatTheyName) {
  std::vector<Row> rows;
  add_run(rows, 1, {1}, {.version = "0.2.0"});
  add_run(rows, 2, {1}, {.version = "0.2.0"});
  add_run(rows, 3, {2}, {.version = "0.2.0"});
  add_run(rows, 4, {2}, {.version = "0.2.0", .resumes = "1"});
  add_run(rows, 5, {2}, {.version = "0.2.0", .resumes = "1"});  // from a copy of the file
  add_run(rows, 6, {3}, {.version = "0.2.0", .resumes = "1"});
  add_run(rows, 7, {3}, {.version = "0.2.0", .resumes = "lost"});
  add_run(rows, 8, {2}, {.version = "0.2.0", .resumes = "9"});  // by a clock that is behind
  add_run(rows, 9, {1}, {.version = "0.2.0"});
  EXPECT_THAT(launches_of(rows), ElementsAre("1+4+6", "2", "3", "5", "7", "9+8"));
}

TEST(Dataset, JoinsNothingThatResumeWouldRefuse) {
  for (const Row& other : {Row{.scenario_hash = "other"}, Row{.mpi_library = "other"},
                           Row{.thread_level = "single"}, Row{.world_ranks = 4}}) {
    std::vector<Row> rows;
    add_run(rows, 1, {1});
    add_run(rows, 2, {2}, other);
    EXPECT_THAT(launches_of(rows), ElementsAre("1", "2"));
  }
}

TEST(Dataset, LinksOnOtherNodesAreALaunchOfTheirOwn) {
  std::vector<Row> rows;
  add_run(rows, 1, {1}, {.experiment = "links", .params = "pair=a:b"});
  add_run(rows, 2, {1}, {.experiment = "links", .params = "pair=c:d"});
  EXPECT_THAT(launches_of(rows), ElementsAre("1", "2"));
}

TEST(Dataset, SaysWhatBecameOfEachMethodAtEachSite) {
  std::vector<Row> rows;
  add_run(rows, 1, {1, 2}, {.system = "a", .nodes = 2, .method = "m"});
  add_run(rows, 1, {3}, {.system = "a", .nodes = 0, .method = "m", .status = Status::skipped});
  add_run(rows, 2, {1}, {.system = "b", .nodes = 2, .method = "m"});
  add_run(rows, 2, {2}, {.system = "b", .nodes = 2, .method = "m#2", .status = Status::invalid});
  const std::vector<Site> sites = Dataset(rows).sites();
  ASSERT_EQ(sites.size(), 2);
  ASSERT_EQ(sites[0].series.size(), 1);
  EXPECT_TRUE(sites[0].series[0].points.at(0).has("m"));
  EXPECT_EQ(sites[0].series[0].points.at(2).tracks.at(0).status, Status::skipped);
  EXPECT_THAT(sites[1].series.at(0).invalid, ElementsAre("m"));
  EXPECT_FALSE(sites[1].series[0].points.at(0).has("m"));
}

}  // namespace
}  // namespace mpibench::results
