#include <gmock/gmock.h>

#include "analysis/advice/advice.hpp"
#include "model.hpp"
#include "report/advice.hpp"
#include "report/advice_words.hpp"
#include "report/reproduce.hpp"
#include "report/short_answer.hpp"
#include "scenario/catalogue.hpp"

namespace mpibench::analysis {
namespace {

using namespace report;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Sentences ranges_of(const Model& model) {
  Sentences lines;
  const Advice advice = advise(Dataset(model.rows));
  for (const Range& range : advice.answers.at(0).ranges) lines.push_back(sentence(range, {}));
  return lines;
}

std::function<double(double)> step_at(double bytes, double before, double after) {
  return [=](double size) { return size < bytes ? before : after; };
}

std::string command_for(const Violation& it) {
  return reproducing_command(*it.row, *it.rival, *it.declared);
}

TEST(Advice, GivesRangesWithTheirGains) {
  Model model{{{"multi_send", constant(2)}, {"packed", step_at(4096, 1, 3)}}, 0};
  model.sweep(64, 64 << 10, 4);
  EXPECT_THAT(ranges_of(model),
              ElementsAre("64 B to 1 KiB: packed, 2.0× faster (±1%) than multi_send",
                          "4 KiB to 64 KiB: multi_send, 1.5× faster (±1%) than packed"));
  EXPECT_EQ(sentence(*advise(Dataset(model.rows)).answers[0].single, {}),
            "packed, at worst 1.5× slower than the best (at 4 KiB)");
  EXPECT_THAT(short_page_of(advise(Dataset(model.rows))).terminal(),
              HasSubstr("packed: 2.0× faster (±1%) up to 1 KiB"));
}

TEST(Advice, NoiseMakesTiesAndNoChangeOfWinner) {
  for (int seed = 0; seed < 30; ++seed) {
    Model model{{{"slow", constant(2)}, {"a", constant(1)}, {"b", constant(1)}}, 0.025};
    model.random = Random(seed);
    model.sweep(1, 1 << 20, 2);
    EXPECT_THAT(ranges_of(model), ElementsAre(HasSubstr("(tied)"))) << seed;
  }
}

TEST(Advice, ReferencesTwinsAndInvalidMethodsNeverWin) {
  Model model{{{"a", constant(4)},
               {"b", constant(3)},
               {"b#2", constant(1)},
               {"bound", constant(1)},
               {"wrong", constant(1)}},
              0};
  model.sweep(8, 16, 2);
  model.rows[3].verdict = model.rows[8].verdict = results::Verdict::reference;
  model.rows.back().status = results::Status::invalid;
  EXPECT_THAT(ranges_of(model), ElementsAre("8 B to 16 B: b, 1.3× faster (±1%) than a"));
  EXPECT_THAT(page_of(advise(Dataset(model.rows)), false).terminal(),
              HasSubstr("wrong data: wrong"));
}

TEST(Advice, AMethodIsNotAdvisedWhereItWasSkipped) {
  Model model{{{"a", constant(2)}, {"b", constant(1)}}, 0};
  model.sweep(8, 32, 2);
  model.rows.back().status = results::Status::skipped;
  EXPECT_THAT(ranges_of(model), ElementsAre(HasSubstr("8 B to 16 B: b"), "32 B: a"));
  EXPECT_EQ(advise(Dataset(model.rows)).answers[0].single->method, "a");
}

TEST(Advice, IsEmptyWithoutAChoice) {
  Model model{{{"send", constant(1)}}};
  model.sweep(8, 64, 2);
  EXPECT_EQ(short_page_of(advise(Dataset(model.rows))).terminal(), "");
}

TEST(Advice, ANewLayoutStandsBesideTheBestMethodWithout) {
  Model model{{{"multi_send", constant(4)},
               {"packed", constant(2)},
               {"arena", constant(1), {}, "new_layout"}},
              0};
  model.measure(64);
  const Range range = advise(Dataset(model.rows)).answers.at(0).ranges.at(0);
  EXPECT_EQ(range.method, "packed");
  EXPECT_EQ(new_layout_sentence(*range.new_layout),
            "with a new data layout: arena, 2.0× faster (±1%) than packed");
}

TEST(Advice, SetUpPaysAgainstTheFastestMethodWithout) {
  Model model{{{"fresh", constant(9)},
               {"loop", constant(3)},
               {"kept", step_at(64, 1, 5), 41},
               {"useless", constant(3), 10}},
              0};
  model.sweep(8, 64, 8);
  const std::vector<BreakEven> found = advise(Dataset(model.rows)).answers.at(0).break_evens;
  EXPECT_EQ(sentence(found.at(0), {}),
            "set-up of kept (41.0 µs) pays for itself after 21 operations at 8 B, against loop");
  EXPECT_THAT(found.at(1).sizes, IsEmpty());
}

TEST(Advice, OverLaunchesSaysOnlyWhatHoldsInAll) {
  Model model{{}, 0};
  for (const double large : {0.7, 0.7, 1.3}) {
    model.methods = {{"a", constant(1)}, {"b", step_at(64, 2, large)}};
    model.common.run_id += "+";
    model.sweep(8, 64, 8);
    if (large < 1) {
      EXPECT_THAT(ranges_of(model), ElementsAre(HasSubstr("8 B: a"), HasSubstr("64 B: b")));
    }
  }
  EXPECT_THAT(ranges_of(model), Not(testing::Contains(HasSubstr(" than a"))));
}

TEST(Advice, NamesDisagreementsAndTheSafestChoice) {
  Model model{{}, 0};
  for (const bool first : {true, false}) {
    model.common.run_id = model.common.mpi_library = first ? "One" : "Two";
    model.methods = {{"datatype", step_at(64, 1, first ? 1 : 9)},
                     {"pack", step_at(64, 2, first ? 4 : 1)},
                     {"manual", step_at(64, 2, 1.5)}};
    model.sweep(8, 512, 8);
  }
  EXPECT_THAT(sentences(advise(Dataset(model.rows)).portability.at(0)),
              ElementsAre("the best method differs at 64 B to 512 B: datatype on One; pack on Two",
                          "safest at 8 B: datatype, within 3% of the best",
                          HasSubstr("safest at 64 B to 512 B: manual, at worst 1.5× slower"),
                          HasSubstr("safest for all sizes: manual")));
}

TEST(Guidelines, ComeWithACommand) {
  Model model{{{"datatype", step_at(512, 1.05, 3)}, {"mpi_pack", constant(1)}}, 0};
  model.common.experiment = "datatype";
  model.common.params = "layout.kind=vector;layout.of=[a b]";
  model.sweep(8, 512, 8);
  const Violation violation = advise(Dataset(model.rows, scenario::catalogue())).violations.at(0);
  EXPECT_THAT(violation.sizes, ElementsAre(512));
  EXPECT_EQ(
      command_for(violation),
      "mpirun -np 2 mpibench --experiment datatype --set buffers=reused --set exchange=ping_pong "
      "--set layout.kind=vector "
      "--set 'layout.of=[a b]' --set sizes=512 --set methods=datatype,mpi_pack");
  for (results::Row& row : model.rows) {
    row.params = "layout.offsets=#12ab";
    row.scenario = "mine.toml";
    row.benchmark = "a.b";
  }
  EXPECT_THAT(command_for(advise(Dataset(model.rows, scenario::catalogue())).violations.at(0)),
              HasSubstr("--scenario mine.toml --filter '^a\\.b/(datatype|mpi_pack)$'"));
}

TEST(Guidelines, AcrossSizesNeedTheSameMachineState) {
  Model model{{{"send", [](double bytes) { return bytes == 4096 ? 6.0 : 1.0; }}}};
  model.common.experiment = "latency";
  model.sweep(2048, 8192, 2);
  std::vector<std::string> found;
  for (const Violation& v : advise(Dataset(model.rows, scenario::catalogue())).violations)
    found.push_back(against(v));
  EXPECT_THAT(found, ElementsAre("2 messages of 2 KiB", "at 8 KiB"));
  model.rows[1].probe_line_ns = 400;
  EXPECT_THAT(advise(Dataset(model.rows, scenario::catalogue())).violations, IsEmpty());
}

TEST(Guidelines, AndJobsAreThoseThatAnyExperimentDeclares) {
  results::Catalogue own;
  own.experiments["mine"].guidelines = {{"tree_vs_ring", "a tree is no slower", "tree", {"ring"}}};
  own.experiments["mine"].parameters = {job_parameter({"shape"}), {"depth"}};
  std::vector<results::Row> rows;
  for (const auto& [params, time] :
       {std::pair("depth=1;shape=a", 1), {"depth=2;shape=a", 9}, {"depth=1;shape=b", 9}}) {
    Model model{{{"ring", constant(time)}, {"tree", constant(2 * time)}}, 0};
    model.common.experiment = "mine";
    model.common.params = params;
    model.sweep(8, 64, 8);
    rows.insert(rows.end(), model.rows.begin(), model.rows.end());
  }
  const Advice advice = advise(Dataset(rows, own));
  EXPECT_EQ(advice.violations.at(0).guideline, "tree_vs_ring");
  EXPECT_THAT(advice.sweeps, ElementsAre(testing::Field(&KeySweep::key, "depth")));
}

TEST(Guidelines, ACommandGivesSizesOnlyWhereTheKeysLeaveThemOpen) {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"section", "", true},
      {"section", "count=12", false},
      {"section", "section=[::2,:];shape=[8,8]", false},
      {"datatype", "layout.kind=vector;layout.stride=2", true},
      {"datatype", "layout.count=4;layout.kind=vector;layout.stride=2", false},
      {"collective", "layout.count=4;layout.kind=vector;layout.stride=2;operation=bcast", true},
      {"scatter", "counts=[1,2]", false}};
  for (const auto& [experiment, params, has_sizes] : cases) {
    const results::Row row{.experiment = experiment, .params = params};
    const std::string command = reproducing_command(row, row, scenario::catalogue().of(experiment));
    EXPECT_EQ(command.find("sizes=") != std::string::npos, has_sizes) << command;
  }
}

}  // namespace
}  // namespace mpibench::analysis
