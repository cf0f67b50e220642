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

  Scores scores(const char* spec = two_points) {
    return score(parse_spec(spec, "s.toml"), Dataset(rows, scenario::catalogue()));
  }

  SystemScore of(const std::string& name, const char* spec = two_points) {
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
  EXPECT_EQ(of("new").rank, 1);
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

TEST_F(Score, ALimitInsideTheIntervalIsTooCloseToCall) {
  add("old", 2, 100);
  add("new", 1.5, 100, 5, 1.3);
  EXPECT_EQ(of("new").limits.at(0).ruling, Ruling::too_close);
  EXPECT_EQ(scores().exit_code(), ExitCode::undecided);
  add("slow", 1.7, 100);
  EXPECT_EQ(scores().exit_code(), ExitCode::gate_failed);
}

TEST_F(Score, OneLaunchDecidesOnlyFarFromTheLimitAndRanksNothing) {
  add("old", 4, 100, 1);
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
  EXPECT_EQ(note_on(limit), "the worst is a - c");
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
  EXPECT_EQ(scores(lenient.c_str()).exit_code(), ExitCode::ok);
}

TEST_F(Score, ErrorsNameThePlaceAndTheCause) {
  add("old", 2, 100);
  const std::pair<const char*, const char*> cases[] = {
      {"reference='odl'\n[[point]]\nbenchmark='latency'", "s.toml:1: reference: unknown system"},

      {"[[point]]\nbenchmark='latency'\nmax_ms=1", "did you mean 'max_us'"},
      {"[[point]]\nbenchmark='latency'\nmax_us=0", "s.toml:3: max_us: must be more than 0"},
      {"[[point]]\nbenchmark='latency'\nweight=1", "needs a `reference`"},
      {"[[point]]\nbenchmark='latency'", "asks for nothing"},
      {"", "'point' is missing"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { scores(entry.first); }, ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace mpibench::analysis
