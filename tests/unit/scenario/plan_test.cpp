#include <gmock/gmock.h>

#include "scenario/plan.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::scenario {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;
using Texts = std::vector<std::string>;

Plan plan_of(const std::string& text, const Texts& overrides = {}, const std::string& filter = "") {
  Files files{{{"a.toml", text}, {"list.txt", "# offsets\r\n8, 2\r\n5\r\n"}}};
  return make_plan({{"a.toml"}, "", overrides, filter}, {system::Machine::even(4, 1)}, files);
}

/// Its keys start on line 3.
std::string benchmark(const std::string& experiment, const std::string& keys = "") {
  return "[[benchmark]]\nexperiment = '" + experiment + "'\n" + keys + '\n';
}

Texts params_of(const Plan& plan) {
  Texts all;
  for (const PlannedSeries& series : plan.series) all.push_back(series.params.text());
  return all;
}

std::vector<int64_t> bytes_of(const PlannedSeries& series) {
  std::vector<int64_t> all;
  all.reserve(series.points.size());
  for (const PlannedPoint& point : series.points) all.push_back(point.bytes);
  return all;
}

TEST(Plan, AnExperimentAloneIsAWholeBenchmark) {
  for (const Experiment* experiment : all_experiments()) {
    const PlannedSeries series = plan_of(benchmark(experiment->name)).series.at(0);
    const auto is_offered = [](const MethodEntry& it) { return it.with_key == nullptr; };
    EXPECT_EQ(series.methods.size(), std::ranges::count_if(experiment->methods, is_offered));
    EXPECT_FALSE(series.points.at(0).skipped) << experiment->name;
  }
}

TEST(Plan, RowsSayWhichPreferredValuesTheyHave) {
  const std::string all = benchmark("fields") + benchmark("halo") + benchmark("bandwidth") +
                          benchmark("rma") + benchmark("unknown_size", "senders = [1, 3]") +
                          benchmark("datatype", "memory = 'device'");
  EXPECT_THAT(params_of(plan_of(all)),
              ElementsAre("buffers=written;exchange=both", "buffers=written",
                          "receive_buffers=separate", "", "buffers=written;exchange=both",
                          "buffers=written;senders=3", "exchange=both;memory=device"));
  EXPECT_EQ(params_of(plan_of("version = 2\n" + all)), params_of(plan_of(all)));
  EXPECT_THAT(params_of(plan_of("version = 1\n" + all)),
              ElementsAre("", "", "", "", "", "senders=3", "memory=device"));
}

TEST(Plan, Version1KeepsWhatItWritesOrIsSet) {
  const std::string text = "version = 1\n[measure]\nbuffers = 'cold'\n" + benchmark("fields");
  EXPECT_THAT(params_of(plan_of(text, {"exchange=both"})),
              ElementsAre("buffers=cold;exchange=both"));
}

TEST(Plan, AMethodThatMakesNoSenseIsNoDefault) {
  const Plan plan = plan_of(benchmark("collective", "operation = 'bcast'"));
  Texts names;
  for (const ChosenMethod& method : plan.series[0].methods) names.push_back(method.name);
  EXPECT_THAT(names, ElementsAre("blocking", "nonblocking", "persistent"));
}

TEST(Plan, TheThreadLevelRisesOnlyForThreads) {
  const std::string text = benchmark("latency") + benchmark("unknown_size", "threads = [1, 2]");
  EXPECT_EQ(plan_of(text).thread_level(), "multiple");
  EXPECT_EQ(plan_of(text, {"threads=1"}).thread_level(), "single");
  EXPECT_EQ(plan_of(text, {}, "^latency").thread_level(), "single");
  EXPECT_EQ(plan_of("thread_level = 'funneled'\n" + text).thread_level(), "funneled");
}

TEST(Plan, ASetReachesEveryBenchmarkThatHasTheKey) {
  const std::string old = "version = 1\n";
  EXPECT_THAT(
      params_of(plan_of(old + benchmark("latency") + benchmark("bandwidth"), {"pairs=1,2"})),
      ElementsAre("", "pairs=2", "", "pairs=2"));
  EXPECT_THAT(
      params_of(plan_of(old + benchmark("latency") + benchmark("links", "pairs_per_node = 1") +
                            benchmark("bandwidth", "ignore_set = ['pairs_per_node']"),
                        {"pairs_per_node=2"})),
      ElementsAre("pairs_per_node=2", "pairs_per_node=2", ""));
  EXPECT_THAT(
      params_of(plan_of(old + benchmark("scatter") + benchmark("datatype"), {"layout.stride=4"})),
      ElementsAre("", HasSubstr("layout.stride=4")));
  EXPECT_THAT(
      params_of(plan_of(old + benchmark("scatter"), {"layout.kind=contiguous", "layout.count=2"})),
      ElementsAre(HasSubstr("layout.count=2")));
  EXPECT_THAT([&] { plan_of(benchmark("latency", "ignore_set = 'pairs'"), {"pairs=2"}); },
              ThrowsMessage<InputError>(HasSubstr("ignore_set")));
}

TEST(Plan, SweepsMultiplyAndFallbacksAreLeftOut) {
  const auto fields =
      benchmark("fields",
                "exchange = 'ping_pong'\ntypes = [['int8', 'MPI_DOUBLE'], ['float']]\n"
                "buffers = ['reused', 'cold']");
  EXPECT_THAT(params_of(plan_of(fields)),
              ElementsAre("", "buffers=cold", "types=[f32]", "buffers=cold;types=[f32]"));
  const auto nested =
      benchmark("datatype", "layout = {kind='vector', stride=[2,5], of=['i8','f64']}");
  EXPECT_EQ(plan_of(nested).series.size(), 4);
}

TEST(Plan, SizesRoundDownAndMerge) {
  EXPECT_THAT(bytes_of(plan_of(benchmark("fields", "sizes = [64, 0, 8, 63, 90]")).series[0]),
              ElementsAre(0, 63, 90));
  const auto ranges = benchmark("latency", "sizes = [{from=0, to=4}, {from=10, to=25, step=7}]");
  EXPECT_THAT(bytes_of(plan_of(ranges).series[0]), ElementsAre(0, 1, 2, 4, 10, 17, 24));
}

TEST(Plan, ARankSweepMergesEqualCountsAndSkipsWhatIsLacking) {
  const Plan plan = plan_of(benchmark("collective", "ranks = [2, 4, 8, 'all']"));
  ASSERT_EQ(plan.series.size(), 3);
  EXPECT_EQ(plan.series[2].points[0].skipped, "needs 8 ranks, and the launch has 4");
}

TEST(Plan, FilesAsPeopleTypeThemGiveTheSamePlan) {
  const Plan clean = plan_of("[measure]\nprecision = 0.05\nmax_time = '0.1s'\n" +
                             benchmark("unknown_size", "sizes = [1000, 4000, 4096, 1000000]"));
  const Plan untidy = plan_of(
      "\xef\xbb\xbf[Measure]\r\nPRECISION\u00a0='5 %'\rmax-time = '100 ms'\r\n"
      "[[Benchmark]]\r\n  Experiment = ' Unknown-Size '\r\nsenders = 1.0\r\n"
      "sizes = [1_000, '4k', '4 KB', 1e6]\r\n");
  EXPECT_EQ(untidy.series[0].scenario_hash, clean.series[0].scenario_hash);
  EXPECT_THAT(untidy.notices, ElementsAre(HasSubstr("'4 KB' is 4000 bytes")));
  EXPECT_NE(plan_of(benchmark("unknown_size")).series[0].scenario_hash,
            clean.series[0].scenario_hash);
}

TEST(Plan, ListsComeFromFilesAndLongOnesAreHashed) {
  const auto indexed = [](const std::string& offsets) {
    return plan_of(
        benchmark("datatype", "layout = {kind='indexed', of='f64', offsets=" + offsets + "}"));
  };
  EXPECT_EQ(indexed("{file='list.txt'}").series[0].params, indexed("[8, 2, 5]").series[0].params);
  EXPECT_THAT(plan_of(benchmark("fields", "counts = [" + join(Texts(99, "1"), ",") + "]"))
                  .series[0]
                  .params.text(),
              testing::MatchesRegex("buffers=written;counts=#[0-9a-f]{12};exchange=both"));
}

TEST(Plan, SetChangesEveryBenchmarkThatHasTheKey) {
  const std::string two = benchmark("fields", "counts = [1, 2]") + benchmark("scatter");
  const Plan plan = plan_of(two, {"sizes=64,1k", "receivers=50%", "Buffers=cold"});
  EXPECT_THAT(params_of(plan),
              ElementsAre("buffers=cold;counts=[1,2];exchange=both", "buffers=cold;receivers=50%"));
  EXPECT_THAT(bytes_of(plan.series[1]), ElementsAre(64, 1024));
  EXPECT_THAT([&] { plan_of(two, {"recievers=2"}); },
              ThrowsMessage<InputError>(AllOf(StartsWith("--set"), HasSubstr("'receivers'"))));
}

TEST(Plan, ParamsCanBePastedIntoSet) {
  const std::pair<const char*, const char*> cases[] = {
      {"datatype", "layout = {kind='vector', stride=3, of={kind='struct', members=['i8','f64']}}"},
      {"tagged", "kinds = [{members=['i8'], tail='f32'}, 'f64']"},
      {"section", "shape = [10, 8]\nsection = ['1:10:3', '8:1:-2']"}};
  for (const auto& [experiment, keys] : cases) {
    const std::string params = plan_of(benchmark(experiment, keys)).series[0].params.text();
    EXPECT_EQ(plan_of(benchmark(experiment), split(params, ';')).series[0].params.text(), params);
  }
}

TEST(Plan, TwinsAreNumberedAndAFilterPicksMethods) {
  const Plan plan =
      plan_of(benchmark("fields", "methods = ['packed', 'arena', 'packed']") + benchmark("latency"),
              {}, "^fields/pack");
  ASSERT_EQ(plan.series.size(), 1);
  EXPECT_EQ(plan.series[0].methods.at(1).name, "packed#2");
  EXPECT_THROW(plan_of(benchmark("fields"), {}, "nothing"), InputError);
  EXPECT_THROW(plan_of(benchmark("fields"), {}, "("), InputError);
}

TEST(Plan, WhatMpiCannotCountIsSkippedNotWrapped) {
  const auto reason = [](const char* experiment, const char* keys) {
    return plan_of(benchmark(experiment, keys)).series[0].points[0].skipped.value_or("");
  };
  EXPECT_EQ(reason("latency", "sizes = '3GiB'"), "");
  EXPECT_EQ(reason("scatter", "sizes = '1GiB'"), "");
  EXPECT_THAT(reason("latency", "sizes = 3221225473"), HasSubstr("count of 3221225473"));
  EXPECT_THAT(reason("unknown_size", "threads = 2"), HasSubstr("--thread-level multiple"));
}

TEST(Plan, BadInputNamesTheLineAndTheCause) {
  const std::string huge = "[" + join(Texts(400, "1"), ",") + "]";
  const std::tuple<std::string, int, const char*> cases[] = {
      {benchmark("feilds"), 2, "did you mean 'fields'"},
      {"[[benchmark]]\nexperimnt = 'fields'", 2, "did you mean 'experiment'"},
      {benchmark("fields", "size = 4"), 3, "did you mean 'sizes'"},
      {benchmark("fields", "methods = ['packed',\n'arnea']"), 4, "did you mean 'arena'"},
      {benchmark("fields", "types = ['f65']"), 3, "did you mean 'f64'"},
      {benchmark("fields", "fields = 'many'"), 3, "expected a whole number"},
      {benchmark("fields", "sizes = 4KiB"), 3, "needs quotes"},
      {benchmark("fields", "sizes = '9999999TiB'"), 3, "overflows"},
      {benchmark("fields", "sizes = []"), 3, "empty"},
      {benchmark("fields", "sizes = {from=8, to=4}"), 3, "below"},
      {benchmark("fields", "sizes = {from=1, to='1GiB', step=1}"), 3, "limit of 100000 points"},
      {benchmark("fields", "counts = [1, 2]\nsizes = 8"), 4, "'counts' fixes the size"},
      {benchmark("fields", "max_time = 250"), 3, "no unit"},
      {benchmark("fields", "precision = [0.1, 0.2]"), 3, "one value"},
      {benchmark("scatter", "receivers = 0"), 3, "at least 1"},
      {benchmark("scatter", "receivers = 100000\nsizes = '8000TiB'"), 1, "overflows"},
      {benchmark("scatter", "root = " + huge + "\nseed = " + huge), 1, "limit of 100000 points"},
      {benchmark("unknown_size", "max_size = 8\nsizes = 9"), 3, "below the size"},
      {benchmark("latency") + benchmark("latency"), 4, "`name`"},
      {"[measure]\nbufers = 'cold'\n" + benchmark("fields"), 2, "did you mean 'buffers'"},
      {"version = 3\n" + benchmark("fields"), 1, "newer mpibench"},
      {join(Texts(100'000, "a"), ".") + " = 1", 1, "nested deeper"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { plan_of(std::get<0>(bad)); },
                ThrowsMessage<InputError>(
                    AllOf(StartsWith("a.toml:" + std::to_string(std::get<1>(bad)) + ": "),
                          HasSubstr(std::get<2>(bad)))))
        << std::get<0>(bad).substr(0, 99);
  }
}

TEST(Plan, ADamagedScenarioIsPlannedOrRefusedWithItsPlace) {
  const std::string good =
      "[measure]\nprecision = '2%'\n" +
      benchmark("scatter", "receivers = ['50%', 2]\nsizes = {from=1, to='4k'}") +
      benchmark("tagged", "kinds = [{members=['i8'], tail='f32'}]");
  Random random(11);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string text = good;
    text[random.below(std::ssize(text))] = "0919[]{}'=,-k%\n"[random.below(15)];
    try {
      plan_of(text);
    } catch (const InputError& error) {
      ++refused;
      ASSERT_THAT(error.what(), StartsWith("a.toml"));
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace mpibench::scenario
