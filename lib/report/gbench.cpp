#include "report/gbench.hpp"

#include <benchmark/benchmark.h>

#include <cmath>
#include <set>
#include <sstream>

#include "stats/median.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

/// The reporter's own context describes the machine that exports; this is the one that measured.
void add_context(const results::Dataset& dataset) {
  for (const std::string setting : {"system", "mpi_library", "version"}) {
    std::set<std::string> values;
    for (const results::Launch& launch : dataset.launches())
      values.insert(launch.settings.at(setting));
    benchmark::AddCustomContext("mpibench_" + setting,
                                printable(join({values.begin(), values.end()}, ", ")));
  }
  std::map<std::string, std::set<std::string>> tags;
  for (const results::Launch& launch : dataset.launches()) {
    for (const auto& [key, value] : results::parse_pairs(launch.tags))
      tags[printable(key)].insert(value);
  }
  for (const auto& [key, values] : tags) {
    benchmark::AddCustomContext("mpibench_tag_" + key,
                                printable(join({values.begin(), values.end()}, ", ")));
  }
}

/// The reporter divides the time by the iterations. There is no CPU time apart from the elapsed
/// one.
Run timed(Run run, double microseconds) {
  run.real_accumulated_time = microseconds * 1e-6 * static_cast<double>(run.iterations);
  run.cpu_accumulated_time = run.real_accumulated_time;
  return run;
}

double standard_deviation(const std::vector<double>& values) {
  const double mean = stats::mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

std::vector<Run> runs_of(const results::Track& point, std::int64_t family,
                         const results::Dataset& dataset) {
  Run run;
  run.run_name.function_name = point.key.label();
  run.family_index = family;
  run.per_family_instance_index = 0;
  run.repetitions = std::ssize(point.timings);
  run.time_unit = benchmark::kNanosecond;  // compare.py prints whole numbers
  run.iterations = 1;

  std::vector<Run> runs;
  std::vector<double> times;
  for (const results::Result& timing : point.timings) {
    run.repetition_index = std::ssize(runs);
    run.report_label = printable(dataset.launches()[timing.launch].tags);
    runs.push_back(timed(run, timing.median_us));
    times.push_back(timing.median_us);
  }
  if (times.size() < 2) return runs;

  run.report_label.clear();
  run.run_type = Run::RT_Aggregate;
  run.repetition_index = Run::no_repetition_index;
  run.iterations = run.repetitions;
  for (const auto& [name, value] :
       {std::pair("mean", stats::mean(times)), std::pair("median", stats::median(times)),
        std::pair("stddev", standard_deviation(times))}) {
    run.aggregate_name = name;
    runs.push_back(timed(run, value));
  }
  return runs;
}

}  // namespace

std::string as_gbench(const results::Dataset& dataset) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  add_context(dataset);
  benchmark::BenchmarkReporter::Context::executable_name = "mpibench";
  reporter.ReportContext({});
  std::int64_t family = 0;
  for (const results::Track& point : dataset.tracks()) {
    if (!point.timings.empty()) reporter.ReportRuns(runs_of(point, family++, dataset));
  }
  reporter.Finalize();
  return text.str();
}

}  // namespace mpibench::report
