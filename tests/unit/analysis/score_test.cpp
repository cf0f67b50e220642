#include "analysis/score/score.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "model.hpp"
#include "report/scores.hpp"
#include "scenario/catalogue.hpp"

namespace mpibench::analysis {
namespace {

using namespace report;
using results::Row;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* two_points = R"(reference = "old"
  [[point]]
  benchmark = "latency"
  size = 8
  weight = 3
  max_us = 1.5
  [[point]]
  benchmark = "latency"
  size = "1MiB"
)";

const std::string sum_point = "\n[[point]]\nbenchmark = 'sum'\n",
                  scored_sum = "reference = 'old'" + sum_point;

class Score : public testing::Test {
 protected:
  /// Launches differ by up to `spread`, at both sizes alike.
  void add(const std::string& system, double small_us, double large_us, int launches = 5,
           double spread = 1.05) {
    for (int launch = 0; launch < launches; ++launch) {
      const double state = std::pow(spread, random.uniform() - 0.5);
      Model model{{{"send", [=](double n) { return state * (n == 8 ? small_us : large_us); }}}, 0};
      model.common.benchmark = model.common.experiment = "latency";
      model.common.system = system;
      model.common.run_id = system + std::to_string(launch);
      model.sweep(8, 1 << 20, 1 << 17);
      rows.insert(rows.end(), model.rows.begin(), model.rows.end());
    }
  }

  /// One imported launch for each time, of an 8 B allreduce with four ranks on each node.
  std::span<Row> add_runs(const std::string& system, std::int64_t nodes,
                          const std::vector<double>& times, const std::string& settings = "") {
    for (const double time : times) {
      Row row;
      row.run_id = system + std::to_string(rows.size());
      row.tool = "osu";
      row.system = system;
      row.settings = settings;
      row.source = row.run_id + ".log";
      row.benchmark = "sum";
      row.experiment = "collective";
      row.method = "blocking";
      row.bytes = 8;
      row.nodes = nodes;
      row.ranks = row.world_ranks = 4 * nodes;
      row.median_us = row.rank_mean_us = time;
      row.bus_mb_per_s = 16 / time;
      rows.push_back(row);
    }
    return std::span(rows).last(times.size());
  }

  Scores scores(const std::string& spec = two_points) {
    return score(parse_spec(spec, "s.toml"), Dataset(rows, scenario::catalogue()));
  }

  SystemScore of(const std::string& name, const std::string& spec = two_points) {
    const Scores all = scores(spec);
    return *std::ranges::find(all.systems, name, &SystemScore::name);
  }

  Random random{7};
  std::vector<Row> rows;
};

TEST_F(Score, IsTheWeightedGeometricMeanOfSpeedups) {
  add("old", 2, 160, 5, 1);
  add("new", 1, 10, 5, 1);
  EXPECT_NEAR(of("new").score->value, std::pow(2, 0.75) * std::pow(16, 0.25), 1e-9);
  EXPECT_EQ(of("new").placing->rank, 1);
  EXPECT_EQ(scores().decided, true);
  EXPECT_EQ(of("old").limits.at(0).ruling, Ruling::fail);
  EXPECT_EQ(scores().exit_code(), ExitCode::ok) << "the reference need not meet the limits";
}

TEST_F(Score, IntervalsCoverAndEqualSystemsAreSeldomRanked) {
  int covered = 0;
  int decided = 0;
  for (int trial = 0; trial < 300; ++trial) {
    rows.clear();
    add("old", 1, 100, 6, 1.2);
    add("new", 1, 100, 4, 2);
    const stats::Estimate interval = *of("new").score->interval;
    covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    decided += scores().decided == true ? 1 : 0;
  }
  EXPECT_GE(covered, 273);
  EXPECT_LT(covered, 300);
  EXPECT_EQ(decided, 300 - covered);
}

TEST_F(Score, ALimitHoldsForEveryLaunchUnlessAShareIsTolerated) {
  const std::span<Row> pairs = add_runs("new", 2, {2, 2.1, 2, 40, 2.1, 2, 9, 2, 2.1, 2});
  pairs[3].host_a = "n7";
  pairs[3].host_b = "n8";
  pairs[3].source_line = 12;
  const std::string spec = sum_point + "max_us = 8\n";
  const LimitResult limit = of("new", spec).limits.at(0);
  EXPECT_LT(limit.figure->interval->high, 8) << "the mean alone would pass";
  EXPECT_EQ(note_on(limit),
            "2 of 10 launches miss the limit; the worst is new3.log:12 (n7 - n8) with 40.0 µs");
  EXPECT_EQ(scores(spec).exit_code(), ExitCode::gate_failed);
  EXPECT_EQ(scores("tolerate = '19%'" + spec).exit_code(), ExitCode::gate_failed);
  EXPECT_EQ(scores("tolerate = '20%'" + spec).exit_code(), ExitCode::ok);
  EXPECT_EQ(of("new", "tolerate = '20%'" + spec).limits.at(0).misses, 2);
  EXPECT_EQ(scores("tolerate = '20%'" + spec + "tolerate = 0").exit_code(), ExitCode::gate_failed);
}

TEST_F(Score, ALimitIsTooCloseToCallWhereNoiseOrLuckMayDecide) {
  const std::string spec = sum_point + "max_us = 5\n";
  add_runs("lucky", 2, {3, 4.9});
  add_runs("safe", 2, {1, 2.4});
  add_runs("sharp", 2, {4, 4, 4, 4, 5.02});
  for (Row& row : add_runs("noisy", 2, {4, 4, 4, 4, 5.02})) {
    row.tool = "";
    row.ci_low_us = *row.median_us * 0.99;
    row.ci_high_us = *row.median_us * 1.01;
    row.bus_mb_per_s.reset();
  }
  EXPECT_EQ(of("lucky", spec).limits.at(0).ruling, Ruling::too_close);
  EXPECT_EQ(of("safe", spec).limits.at(0).ruling, Ruling::pass);
  EXPECT_EQ(of("sharp", spec).limits.at(0).ruling, Ruling::fail);
  EXPECT_EQ(of("noisy", spec).limits.at(0).ruling, Ruling::too_close);
  EXPECT_EQ(of("noisy", spec).limits.at(0).misses, 1);
}

TEST_F(Score, BusBandwidthCanHaveALimitAndAcrossToolsGoesByTheMeanRank) {
  add_runs("old", 2, {4, 4});
  for (Row& row : add_runs("new", 2, {8, 8})) {
    row.tool = "imb";
    row.rank_mean_us = 2;
  }
  const std::string spec = scored_sum + "min_bus_mb_per_s = 5";
  EXPECT_NEAR(of("new", spec).score->value, 2, 1e-9);
  EXPECT_EQ(of("new", spec).limits.at(0).ruling, Ruling::pass);
  EXPECT_EQ(of("old", spec).limits.at(0).ruling, Ruling::fail);
}

TEST_F(Score, StraysAreNamedWithoutALimitButPlainNoiseSeldomIs) {
  add_runs("old", 2, {2, 2.1, 0.3, 2, 2.05, 30, 2.2, 2, 2.1});
  EXPECT_EQ(describe(of("old", scored_sum).strays.at(0)),
            "2 of 9 launches stand out from the others: old5.log with 30.0 µs in place of 2.05; "
            "old2.log with 0.300 µs in place of 2.05");
  add_runs("half", 2, {1.5, 1.5, 1.6, 1.6, 1.6, 2.5, 4, 9, 15, 30});
  EXPECT_EQ(of("half", scored_sum).strays.at(0).launches.size(), 3);
  int named = 0;
  for (int trial = 0; trial < 200; ++trial) {
    rows.clear();
    add("old", 1, 100, 3 + trial % 10, 1.5);
    named += of("old").strays.empty() ? 0 : 1;
  }
  EXPECT_LE(named, 4);
}

TEST_F(Score, JobSizesAreScoredWhereAllRanAndLimitedWhereverOneDid) {
  for (const int nodes : {2, 4, 8}) add_runs("old", nodes, {10.0 * nodes, 10.0 * nodes});
  for (const int nodes : {2, 4, 8}) add_runs("new", nodes, std::vector(9, 5.0 * nodes));
  add_runs("new", 64, {900});
  EXPECT_NEAR(of("new", scored_sum).score->value, 2, 1e-9);
  EXPECT_EQ(scores(scored_sum).exit_code(), ExitCode::ok);
  const LimitResult limit = of("new", scored_sum + "max_us = 100\ntolerate = '10%'").limits.at(0);
  EXPECT_EQ(limit.ruling, Ruling::fail);
  EXPECT_THAT(note_on(limit), HasSubstr("1 of 28 launches misses the limit"));
  EXPECT_THAT(note_on(limit), HasSubstr("on 64 nodes"));

  std::erase_if(rows, [](const Row& row) { return row.system == "new" && row.nodes == 8; });
  EXPECT_TRUE(of("new", scored_sum).blocked()) << "it holds back a size";
  EXPECT_THAT(page_of(scores(scored_sum)).terminal(), HasSubstr("lacks a job on 8 nodes"));
  EXPECT_FALSE(of("new", "may_differ = ['nodes']\n" + scored_sum).blocked());

  add_runs("other", 3, {1, 1});
  EXPECT_EQ(scores(sum_point + "max_us = 9000").exit_code(), ExitCode::ok)
      << "limits need no common size";
}

TEST_F(Score, OfIntelsTablesOnlyThatOfTheWholeJobCounts) {
  for (const auto& [system, nodes] : {std::pair("old", 2), {"new", 8}}) {
    for (int step = 1; step <= nodes; step *= 2) {
      Row& row = add_runs(system, step, {10.0 * step}).front();
      row.run_id = row.source = system;
      row.tool = "imb";
      row.world_ranks = 4 * nodes;
      row.nodes = step == nodes ? 2 : 0;
    }
  }
  const SystemScore system = of("new", scored_sum);
  EXPECT_NEAR(system.score->value, 0.25, 1e-9);
  EXPECT_EQ(unlike_jobs(system), "32 against 8 ranks");
  EXPECT_NEAR(of("new", scored_sum + "ranks = 4").score->value, 1, 1e-9);
}

TEST_F(Score, ScalingCollapsesOnlyBeyondWhatTheJobExplains) {
  for (const int nodes : {1, 2, 8, 64}) {
    add_runs("old", nodes, {nodes == 1 ? 0.3 : 6 * std::log2(nodes)});
    add_runs("new", nodes, {nodes == 64 ? 90.0 : 5.0});
    // As in an alltoall, where each rank's data grows with the job.
    Row& row = add_runs("growing", nodes, {5.0 * nodes}).front();
    row.bus_mb_per_s = 8.0 * row.ranks / *row.median_us;
  }
  const Scores all = scores(scored_sum + "nodes = 2" + sum_point + "nodes = 8");
  ASSERT_EQ(all.scalings.size(), 1) << "both points are one test";
  EXPECT_THAT(all.scalings[0].counts(), testing::ElementsAre(1, 2, 8, 64));
  std::vector<std::string> lines = conclusions(all);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("Scaling"); });
  EXPECT_THAT(lines, testing::ElementsAre("Scaling collapses on new: sum goes from 5.00 µs on 8 "
                                          "nodes to 90.0 on 64."));
}

TEST_F(Score, ScalingGoesByTheTrafficThatLeavesANode) {
  const auto collapses = [&](double excess, bool grows) {
    rows.clear();
    for (const int nodes : {2, 32}) {
      const double time = (nodes == 32 ? excess : 1) * (grows ? nodes - 1 : 1);
      Row& row = add_runs("new", nodes, {time}).front();
      row.bytes = 1 << 20;
      row.mb_per_s = row.bytes / time;
      row.bus_mb_per_s = *row.mb_per_s * (grows ? row.ranks - 1 : 1);
    }
    const Dataset dataset(rows, scenario::catalogue());
    return scalings_of_imports(dataset).at(0).lines.at(0).collapse.has_value();
  };
  for (const bool grows : {true, false}) {
    EXPECT_FALSE(collapses(2.9, grows));
    EXPECT_TRUE(collapses(3.1, grows));
  }
}

TEST_F(Score, ASettingIsNotCreditedWithItsRivalsFigure) {
  add_runs("old", 2, {2, 2.1}, "net=fast");
  add_runs("old", 2, {8, 8.1}, "net=slow");
  add_runs("old", 32, {10, 10.1}, "net=fast");
  const std::string spec = sum_point + "max_us = 25\n";
  EXPECT_EQ(of("old (net=fast)", spec).limits.at(0).launches, 4);
  EXPECT_EQ(of("old (net=slow)", spec).limits.at(0).launches, 2);
  EXPECT_EQ(of("old (net=slow)", spec + "nodes = 32").limits.at(0).ruling, Ruling::fail);
}

TEST_F(Score, StraysAreCountedByLaunchAndJobSize) {
  for (const int nodes : {2, 8}) {
    for (int n = 0; Row & row : add_runs("new", nodes, {2, 2.1, 2, 9.0 * nodes}))
      row.run_id = std::to_string(n++);
  }
  EXPECT_THAT(describe(of("new", sum_point + "max_us = 9").strays.at(0)),
              HasSubstr("2 of 8 launches stand out from the others: new7.log (on 8 nodes) with"));
}

TEST_F(Score, AJobThatTimedOutIsAGapAndNoSizeLess) {
  for (const char* system : {"old", "new"}) {
    for (const int nodes : {2, 4, 8}) add_runs(system, nodes, {5});
  }
  rows.back().bytes = 4;
  rows.back().status = results::Status::skipped;
  rows.back().note = "time ran out";
  const std::string spec = "may_differ = ['nodes']\n" + scored_sum + "size = 8\nmax_us = 99\n";
  EXPECT_FALSE(of("new", spec).score);
  EXPECT_THAT(note_on(of("new", spec).limits.at(0)),
              HasSubstr("1 of 3 launches: new5.log (on 8 nodes) ends at 4 B, where time ran out"));
  EXPECT_EQ(scores(spec + "nodes = 4").exit_code(), ExitCode::ok);
}

TEST_F(Score, CostsRankForTheMoney) {
  add("old", 4, 400);
  add("fast", 1, 100, 5, 1);
  add("Bid-A", 1.25, 125, 5, 1);
  add("secret", 1.4, 140);
  const std::string spec = std::string("cost = {fast = 4e6, Bid-A = 2e6, gone = 1}\n") + two_points;
  EXPECT_EQ(of("fast", spec).placing->rank, 1);
  EXPECT_NEAR(of("fast", spec).for_the_money->value, 1.25 / 2, 1e-9);
  EXPECT_THAT(conclusions(scores(spec)),
              testing::IsSupersetOf({"The ranking for the money is decided: Bid-A, then fast.",
                                     "A cost, but no results: gone.",
                                     "Not ranked for the money, for want of a cost: secret."}));
}

TEST_F(Score, SettingsAreRankedApartAndShareWhatRanUnderOne) {
  add_runs("old", 2, {8, 8.1}, "algorithm=ring");
  add_runs("old", 2, {2, 2.025}, "algorithm=tree");
  for (Row& row : add_runs("old", 2, {1, 1})) row.benchmark = "other";
  const Scores all = scores(scored_sum + "[[point]]\nbenchmark = 'other'");
  ASSERT_EQ(all.systems.size(), 2);
  EXPECT_EQ(all.systems[0].name, "old (algorithm=tree)");
  EXPECT_NEAR(all.systems[0].score->value, 2, 1e-9);
  EXPECT_TRUE(all.systems[1].is_reference);
}

TEST_F(Score, AFigureOnWhichToolsDisagreeIsLeftOutOfTheScore) {
  for (const auto& [system, time] : {std::pair("old", 4.0), {"new", 2.0}}) {
    add_runs(system, 2, {time, time});
    for (Row& row : add_runs(system, 2, {time * time, time * time})) {
      row.benchmark = "put";
      row.experiment = "rma";
      row.method = "lock_flush";
    }
  }
  const std::string spec = scored_sum + "[[point]]\nbenchmark = 'put'";
  EXPECT_NEAR(of("new", spec).score->value, std::sqrt(8), 1e-9);
  for (Row& row : rows) row.tool = row.system == "old" ? "imb" : "osu";
  EXPECT_NEAR(of("new", spec).score->value, 2, 1e-9);
  EXPECT_FALSE(of("new", spec).points.at(1).speedup);
  EXPECT_EQ(scores(spec).exit_code(), ExitCode::undecided);
  EXPECT_EQ(scores(spec + "\nweight = 0\nmax_us = 99").exit_code(), ExitCode::ok);
}

TEST_F(Score, OneLaunchPassesOnlyFarFromTheLimitAndRanksNothing) {
  add("old", 1.7, 100, 1);
  add("near", 1.2, 100, 1);
  add("far", 0.5, 100, 1);
  EXPECT_EQ(of("old").limits.at(0).ruling, Ruling::fail);
  EXPECT_EQ(of("near").limits.at(0).ruling, Ruling::too_close);
  EXPECT_EQ(of("far").limits.at(0).ruling, Ruling::pass);
  EXPECT_EQ(scores().decided, false);
}

TEST_F(Score, NoGapImprovesAScore) {
  add("old", 2, 100);
  add("new", 1, 900);
  const std::vector<Row> whole = rows;
  const std::pair<std::function<void()>, const char*> gaps[] = {
      {[&] { rows.pop_back(); }, "missing in 1 of 5 launches"},
      {[&] { rows.back().status = results::Status::skipped; }, "skipped"},
      {[&] { rows.back().status = results::Status::invalid; }, "invalid"},
      {[&] { std::erase_if(rows, [](const Row& r) { return r.median_us > 500; }); }, "missing"},
      {[&] {
         for (Row& row : rows) row.params = row.median_us > 500 ? "buffers=cold" : "";
       },
       "run with other settings: buffers=cold"}};
  for (const auto& [make_gap, note] : gaps) {
    rows = whole;
    make_gap();
    EXPECT_FALSE(of("new").score) << note;
    EXPECT_EQ(describe(of("new").points.at(1).gap), note);
    EXPECT_EQ(scores().systems.back().name, "new");
    EXPECT_EQ(scores().exit_code(), ExitCode::gate_failed);
  }
}

TEST_F(Score, AResumedLaunchIsOneLaunch) {
  add("old", 2, 100);
  add("new", 1, 50);
  const std::string whole = as_json(scores());
  rows.back().run_id = "resumed";
  EXPECT_EQ(as_json(scores()), whole);
}

TEST_F(Score, ALimitOnManyRowsGoesByTheWorstButNotByAddedSizes) {
  constexpr const char* spec = "[[point]]\nbenchmark = 'latency'\nmax_us = '0.2ms'\nlaunches = 5";
  add("new", 1, 100);
  rows.push_back(rows.back());
  rows.back().bytes = 5000;
  rows.back().median_us = 1e6;
  rows.back().refined = true;
  EXPECT_NEAR(of("new", spec).limits.at(0).figure->value, 100, 3);
  EXPECT_EQ(scores(spec).exit_code(), ExitCode::ok);
  add("few", 1, 100, 4);
  EXPECT_EQ(of("few", spec).limits.at(1).ruling, Ruling::fail);
}

TEST_F(Score, TheWorstLinkIsJudgedAndNamed) {
  for (const std::string host : {"b", "c", "d"}) {
    Row& row = rows.emplace_back();
    row.benchmark = row.experiment = "links";
    row.params = "pair=a:" + host;
    row.host_a = "a";
    row.host_b = host;
    row.median_us = 1;
    row.mb_per_s = host == "c" ? 100 : 10000;
  }
  const LimitResult limit = of("", "[[point]]\nbenchmark='links'\nmin_mb_per_s=1000").limits.at(0);
  EXPECT_EQ(limit.ruling, Ruling::fail);
  EXPECT_THAT(note_on(limit), HasSubstr("1 of 1 launch misses the limit, on 1 of 3 links"));
  EXPECT_THAT(note_on(limit), HasSubstr("(a - c) with 100 MB/s"));
}

TEST_F(Score, OtherRankCountsRuleOutADecisionUnlessAllowed) {
  add("old", 2, 100);
  add("new", 1, 50);
  for (Row& row : rows) {
    if (row.system != "new") continue;
    row.world_ranks = 4;
    row.warnings = "oversubscribed";
  }
  const std::string text = page_of(scores()).terminal();
  EXPECT_THAT(text, HasSubstr("not comparable: world_ranks is 4, but 2 in old"));
  EXPECT_THAT(text, HasSubstr("warning oversubscribed on 10 of 10 rows"));
  EXPECT_EQ(scores().decided, false);
  EXPECT_EQ(scores().exit_code(), ExitCode::undecided);
  const std::string lenient = std::string("may_differ = ['world_ranks']\n") + two_points;
  EXPECT_EQ(scores(lenient).exit_code(), ExitCode::ok);
}

TEST_F(Score, ErrorsNameThePlaceAndTheCause) {
  add("old", 2, 100);
  const std::pair<const char*, const char*> cases[] = {
      {"reference='odl'\n[[point]]\nbenchmark='latency'", "s.toml:1: reference: unknown system"},

      {"[[point]]\nbenchmark='latency'\nmax_ms=1", "did you mean 'max_us'"},
      {"[[point]]\nbenchmark='latency'\nmax_us=0", "s.toml:3: max_us: must be more than 0"},
      {"[[point]]\nbenchmark='latency'\nweight=1", "needs a `reference`"},
      {"[[point]]\nbenchmark='latency'", "asks for nothing"},
      {"tolerate='100%'\n[[point]]\nbenchmark='latency'", "s.toml:1: tolerate: must be at least"},
      {"tolerate=10\n[[point]]\nbenchmark='latency'", "write 10% or 0.1"},
      {"cost={a=1}", "s.toml:1: cost: a ranking for the money needs a `reference`"},
      {"reference='old'\ncost={a=0}", "s.toml:2: a: must be between"},
      {"", "'point' is missing"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { scores(entry.first); }, ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace mpibench::analysis
