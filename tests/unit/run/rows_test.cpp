#include "run/rows.hpp"

#include <gmock/gmock.h>

#include "run/benchmark_table.hpp"
#include "support/text.hpp"

namespace mpibench::run {
namespace {

using results::Status;
using results::Verdict;
using testing::HasSubstr;
using Samples = std::vector<double>;

scenario::PlannedSeries series_of(const std::string& experiment, const std::string& methods) {
  scenario::Files files;
  return make_plan({.experiment = experiment, .overrides = {"methods=" + methods}},
                   {system::Machine::even(2, 1)}, files)
      .series[0];
}

/// No samples stand for wrong data.
Rows rows_from(const scenario::PlannedSeries& series, const std::vector<Samples>& samples) {
  measure::Measurement measurement;
  for (const Samples& each : samples) {
    measurement.outcomes.push_back(
        {.status = each.empty() ? Status::invalid : Status::ok, .samples_us = each});
  }
  Rows rows = blank_rows({}, series, 1000);
  fill_rows(rows, {.payload_bytes = 1000, .streams = 2, .measurement = measurement}, series);
  return rows;
}

TEST(Rows, VerdictsComeFromPairedRatiosToTheBest) {
  const Rows rows = rows_from(
      series_of("unknown_size", "fixed,probe,mprobe,improbe,known"),
      {Samples(6, 8), Samples(6, 4), Samples(6, 4.1), {4, 4, 4.1, 4.1, 5, 5}, Samples(6, 1)});
  EXPECT_EQ(rows[0].verdict, Verdict::slower);
  EXPECT_EQ(rows[1].verdict, Verdict::best);
  EXPECT_EQ(rows[2].verdict, Verdict::tied);
  EXPECT_EQ(rows[3].verdict, Verdict::unclear);
  EXPECT_EQ(rows[4].verdict, Verdict::reference);
  EXPECT_EQ(rows[1].ratio, 0.5);
  EXPECT_EQ(rows[1].mb_per_s, 500);
  EXPECT_EQ(rows[1].messages_per_s, 500'000);
  EXPECT_EQ(rows[1].converged, true);
  EXPECT_EQ(rows[3].warnings, "not_converged");
}

TEST(Rows, AChangeOfStateInMidPointDoesNotCrownTheSlowerMethod) {
  Samples fast(21, 1), slow(21, 1.5);
  std::fill(fast.begin() + 10, fast.end(), 3);
  std::fill(slow.begin() + 11, slow.end(), 4.5);
  const Rows rows = rows_from(series_of("latency", "send,ssend"), {fast, slow});
  EXPECT_GT(rows[0].median_us, rows[1].median_us);
  EXPECT_EQ(rows[0].verdict, Verdict::best);
}

TEST(Rows, AnInvalidBaselineLeavesNoTimeAndNoRatios) {
  const Rows rows = rows_from(series_of("latency", "send,ssend"), {{}, Samples(6, 2)});
  EXPECT_FALSE(rows[0].median_us);
  EXPECT_FALSE(rows[1].ratio);
  EXPECT_EQ(rows[1].verdict, Verdict::best);
}

TEST(Rows, ImprecisionIsAWarningOnlyWhereItCouldChangeTheAnswer) {
  const Samples wide{8, 12, 9, 11, 10, 13};
  const Rows decided = rows_from(series_of("latency", "send,isend"), {Samples(6, 1), wide});
  EXPECT_EQ(decided[1].converged, false);
  EXPECT_EQ(decided[1].warnings, "");
  EXPECT_EQ(rows_from(series_of("latency", "send"), {wide})[0].warnings, "not_converged");
}

TEST(Rows, ADisturbedPointHasNoWinner) {
  const scenario::PlannedSeries series = series_of("latency", "send,ssend");
  Rows rows = blank_rows({}, series, 8);
  const measure::Measurement measurement{
      .outcomes = {{.samples_us = Samples(6, 12)}, {.samples_us = Samples(6, 1)}},
      .disturbed = true};
  fill_rows(rows, {.measurement = measurement}, series);
  EXPECT_EQ(rows[1].verdict, Verdict::unclear);
  EXPECT_EQ(rows[1].warnings, "disturbed");
  EXPECT_EQ(benchmark_table({{&series, rows}}).find("×"), std::string::npos);
}

TEST(BenchmarkTable, QuotesNoGainThatItsIntervalLeavesOpen) {
  const scenario::PlannedSeries series = series_of("latency", "send,ssend");
  const Rows rows = rows_from(series, {Samples(6, 2), {1, 1, 1, 1, 1, 2.5}});
  EXPECT_EQ(rows[1].verdict, Verdict::best);
  EXPECT_EQ(benchmark_table({{&series, rows}}).find("×"), std::string::npos);
}

TEST(BenchmarkTable, MarksTheWinnerAndFitsAHundredColumns) {
  for (const scenario::Experiment* experiment : scenario::all_experiments()) {
    const scenario::PlannedSeries series = series_of(experiment->name, "all");
    std::vector<Samples> samples(series.methods.size(), {1e6, 2e6, 2e6, 2e6, 2e6, 3e6});
    samples[std::min<size_t>(1, samples.size() - 1)] = {5e5, 1e6, 1e6, 1e6, 1e6, 1.5e6};
    const std::string table = benchmark_table({{&series, rows_from(series, samples)}});
    EXPECT_THAT(table, HasSubstr(samples.size() > 1 ? " 1000000*" : "~1000000*"));
    EXPECT_EQ(table.find("2.00×") != std::string::npos, samples.size() > 1);
    for (const std::string& line : split(table, '\n')) EXPECT_LE(display_width(line), 100) << table;
  }
}

}  // namespace
}  // namespace mpibench::run
