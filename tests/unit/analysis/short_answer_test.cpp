#include "report/short_answer.hpp"

#include <gmock/gmock.h>

#include "analysis/advice/advice.hpp"
#include "model.hpp"
#include "scenario/catalogue.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

results::Catalogue asking_for_mprobe() {
  results::Catalogue catalogue;
  catalogue.experiments["fields"].ways = {{"a fixed size", {"fixed"}},
                                          {"MPI_Mprobe", {"mprobe", "improbe"}}};
  return catalogue;
}

std::vector<std::string> answer_of(const Model& model,
                                   const results::Catalogue& catalogue = asking_for_mprobe()) {
  const Dataset dataset(model.rows, catalogue);
  return report::short_sentences(advise(dataset).answers.at(0));
}

/// On one line.
std::string page_for(const Model& model,
                     const results::Catalogue& catalogue = results::Catalogue::empty()) {
  const Dataset dataset(model.rows, catalogue);
  return join(split(report::short_page_of(advise(dataset)).terminal(), '\n'), " ");
}

TEST(ShortAnswer, AnswersTheQuestionBeforeItNamesAThirdWay) {
  Model model{{{"fixed", constant(1)},
               {"improbe", constant(3)},
               {"mprobe", [](double bytes) { return bytes < 1000 ? 1.3 : 1.0; }},
               {"clever", [](double bytes) { return bytes > 1e4 ? 0.5 : 2.0; }}},
              0};
  model.sweep(64, 64 << 10, 4);
  EXPECT_THAT(answer_of(model),
              ElementsAre("MPI_Mprobe (mprobe): 1.3× slower (±1%) up to 256 B; "
                          "elsewhere no difference that matters",
                          "clever beats both of these: 2.0× faster (±1%) from 16 KiB on"));
}

TEST(ShortAnswer, TellsNoDifferenceFromNoise) {
  for (const double noise : {0.005, 0.2}) {
    Model model{{{"fixed", constant(1)}, {"mprobe", constant(1.02)}}, noise};
    model.sweep(64, 4096, 4);
    EXPECT_THAT(answer_of(model),
                ElementsAre(noise < 0.1 ? "MPI_Mprobe (mprobe): no difference that matters"
                                        : "MPI_Mprobe (mprobe): too noisy to tell"));
  }
}

TEST(ShortAnswer, QuotesNoMoreOfAGainThanItsIntervalBearsOut) {
  Model model{{{"fixed", constant(1.4)}, {"mprobe", constant(1)}}, 0};
  model.measure(64);
  model.rows[1].ratio_low = 0.4;
  model.rows[1].ratio_high = 1.01;
  EXPECT_THAT(answer_of(model), ElementsAre("MPI_Mprobe (mprobe): too noisy to tell"));
  model.rows[1].ratio_high = 1 / 1.2;
  EXPECT_THAT(answer_of(model), ElementsAre("MPI_Mprobe (mprobe): 1.4× faster (at least 1.2×)"));
  model.rows[1].ratio_low = 0.1;
  EXPECT_THAT(answer_of(model), ElementsAre("MPI_Mprobe (mprobe): at least 1.2× faster"));
}

TEST(ShortAnswer, OneNoisySizeNeitherBreaksASpanNorHidesItsGain) {
  Model model{{{"fixed", constant(2.5)}, {"mprobe", constant(1)}}, 0};
  model.sweep(64, 1024, 4);
  model.rows[3].ratio_low = 0.1;
  for (const double high : {0.9, 1.2}) {
    model.rows[3].ratio_high = high;
    EXPECT_THAT(answer_of(model),
                ElementsAre("MPI_Mprobe (mprobe): 2.5× faster (±1%) at every size"));
  }
}

TEST(ShortAnswer, ALowerEndIsRoundedDown) {
  Model model{{{"fixed", constant(1.6)}, {"mprobe", constant(1)}}, 0};
  model.measure(64);
  model.rows[1].ratio_low = 0.4;
  model.rows[1].ratio_high = 1 / 1.29;
  EXPECT_THAT(answer_of(model), ElementsAre(HasSubstr("(at least 1.2×)")));
}

TEST(ShortAnswer, NamesAThirdWayThatNoiseMayHide) {
  Model model{{{"fixed", constant(1)}, {"mprobe", constant(1)}, {"clever", constant(0.7)}}, 0};
  model.measure(64);
  model.rows[2].ratio_high = 1.1;
  EXPECT_EQ(answer_of(model).back(), "clever may beat both of these, but it is too noisy to tell");
}

TEST(ShortAnswer, TheWaysAreComparedWithAFirstMethodThatIsNoneOfThem) {
  Model model{{{"probe", constant(2)}, {"mprobe", constant(1)}, {"fixed", constant(1.5)}}, 0};
  model.measure(64);
  EXPECT_THAT(answer_of(model), ElementsAre("a fixed size (fixed): 1.3× faster (±1%)",
                                            "MPI_Mprobe (mprobe): 2.0× faster (±1%)"));
}

TEST(ShortAnswer, WithoutAQuestionSaysWhatToAvoid) {
  Model model{{{"send", constant(1)}, {"isend", constant(1.01)}, {"ssend", constant(1.8)}}, 0};
  model.measure(8);
  EXPECT_THAT(answer_of(model, {}),
              ElementsAre("no difference that matters; the slowest is ssend: 1.8× slower (±1%)"));
}

TEST(ShortAnswer, SizesReadAsTheyWereAskedFor) {
  Model model{
      {{"fixed", constant(1)}, {"mprobe", [](double bytes) { return bytes < 2000 ? 2.0 : 1.0; }}},
      0};
  for (const std::int64_t bytes : {1017, 4095}) model.measure(bytes);
  EXPECT_THAT(answer_of(model), ElementsAre(HasSubstr("at 1017 B")));
  for (results::Row& row : model.rows) row.asked_bytes = row.bytes < 2000 ? 1024 : 4096;
  EXPECT_THAT(answer_of(model), ElementsAre(HasSubstr("at 1 KiB")));
}

TEST(ShortAnswer, OneLaunchIsProvisional) {
  Model model{{{"a", constant(2)}, {"b", constant(1)}}};
  model.measure(8);
  EXPECT_THAT(page_for(model), HasSubstr("provisional"));
  model.common.run_id = "2";
  model.measure(8);
  EXPECT_THAT(page_for(model), Not(HasSubstr("provisional")));
}

TEST(ShortAnswer, ASlowPathComesBeforeAnyChangeOfCode) {
  Model model{{{"multi_send", constant(4)},
               {"struct_type", constant(1)},
               {"arena", constant(3), {}, "new_layout"}},
              0};
  model.common.mpi_library = "Open MPI 4.1.4";
  model.measure(64 << 10);
  const std::string text = page_for(model, scenario::catalogue());
  EXPECT_THAT(text, testing::ContainsRegex("3.0× slower .±1%. than [a-z (]*struct_type"));
  EXPECT_LT(text.find("$ mpibench tune --launcher"), text.find("compared with"));
}

TEST(ShortAnswer, AWindowIsAnotherWayAndNoBound) {
  for (const double time : {1.0, 3.0}) {
    Model model{{{"multi_send", constant(4)},
                 {"struct_type", constant(2)},
                 {"window", constant(time), {}, "new_layout"}},
                0};
    model.measure(64 << 10);
    const std::string text = page_for(model);
    EXPECT_THAT(text, Not(HasSubstr("slow path")));
    EXPECT_EQ(text.find("window beats the best of the others: 2.0× faster") != text.npos, time < 2);
  }
}

TEST(ShortAnswer, ASlowPathStaysInTheDetailsWithoutARemedyOrAWin) {
  for (const auto& [bytes, base] : {std::pair{256, 4.0}, {64 << 10, 0.5}}) {
    Model model{{{"multi_send", constant(base)},
                 {"struct_type", constant(1)},
                 {"arena", constant(3), {}, "new_layout"}},
                0};
    model.common.mpi_library = "Open MPI 4.1.4";
    model.measure(bytes);
    EXPECT_TRUE(advise(Dataset(model.rows, scenario::catalogue())).answers.at(0).inversion);
    EXPECT_THAT(page_for(model, scenario::catalogue()), Not(HasSubstr("slow path")));
  }
}

TEST(ShortAnswer, DisturbedTimesGiveNoGain) {
  Model model{{{"a", [](double bytes) { return bytes == 8 ? 12.0 : 2.0; }}, {"b", constant(1)}}, 0};
  model.sweep(8, 32, 2);
  model.rows[0].warnings = model.rows[1].warnings = "disturbed";
  EXPECT_THAT(page_for(model), HasSubstr("b: 2.0× faster"));
  EXPECT_THAT(page_for(model), HasSubstr("another process was using the cores"));
  model.rows[2].warnings = model.rows[3].warnings = "disturbed";
  EXPECT_THAT(page_for(model), Not(HasSubstr("faster")));
  EXPECT_THAT(page_for(model), HasSubstr("another process was using the cores"));
}

}  // namespace
}  // namespace mpibench::analysis
