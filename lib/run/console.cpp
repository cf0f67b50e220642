#include "run/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/advice/advice.hpp"
#include "analysis/advice/ranges.hpp"
#include "report/links.hpp"
#include "report/short_answer.hpp"
#include "results/warnings.hpp"
#include "run/dry_run.hpp"
#include "scenario/catalogue.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "system/clock.hpp"

namespace mpibench::run {
namespace {

using results::Row;
using results::Status;

constexpr double seconds_between_progress_lines = 10;

void say(const std::string& line) { tell(wrap("mpibench: " + line, 2)); }

void warn(const results::Warning& warning, const std::string& extent) {
  say(fmt::format("warning: {}{}: {}; {}", warning.code, extent, warning.cause, warning.remedy));
}

/// Where methods are compared, the answer rests on paired ratios and states their uncertainty. So a
/// mild warning matters only to a time that stands alone.
bool could_change_an_answer(const results::Warning& warning, const Rows& rows) {
  if (!results::is_mild(warning.code)) return true;
  std::map<std::string, int> timed;
  const auto point = [](const Row& row) { return point_id(row) + row.params.text(); };
  for (const Row& row : rows) timed[point(row)] += row.ok() ? 1 : 0;
  return std::ranges::any_of(rows, [&](const Row& row) {
    if (!has_warning(row, warning) || timed[point(row)] > 1) return false;
    return warning.code != results::warnings::not_converged.code ||
           1 + analysis::time_of(row).relative_width() > analysis::notable_difference;
  });
}

void report_rows_with(Status status, const char* severity, const Rows& rows) {
  const auto count = std::ranges::count(rows, status, &Row::status);
  if (count == 0) return;
  const Row& first = *std::ranges::find(rows, status, &Row::status);
  // A skip is no fault, so nobody has to find its exact point.
  const std::string which =
      status == Status::skipped
          ? fmt::format("{} in {} at {}", first.method, printable(first.benchmark),
                        format_bytes(first.asked_bytes.value_or(first.bytes)))
          : describe_point(first) + ", method " + first.method;
  say(fmt::format("{}: {} {}; the first is {}: {}", severity, plural(count, "row"), name_of(status),
                  which, printable(first.note)));
}

}  // namespace

Console::Console(const LaunchContext& launch, const std::string& output)
    : launch_(launch), output_(printable(output)), start_(system::now()), last_progress_(start_) {
  const system::Machine& machine = launch.topology.machine;
  for (const scenario::PlannedSeries& series : launch.plan.series) {
    const std::int64_t points = std::ssize(series.points) + series.refine_budget;
    points_ += points;
    allowed_ahead_ += static_cast<double>(points) * sampling_time(series, machine);
  }
  for (const std::string& notice : launch.plan.notices) say("note: " + notice);
  for (const results::Warning& warning : results::warnings::all) {
    if (has_warning(launch.columns, warning)) warn(warning, "");
  }
  show(fmt::format("mpibench {} on {}: {}, {} on {}\n", launch.columns.version,
                   printable(launch.columns.system), launch.columns.mpi_library,
                   plural(machine.ranks, "rank"), plural(machine.nodes, "node")));
  show("Writing " + output_ + '\n');
}

void Console::start_series(const scenario::PlannedSeries& series) {
  if (!benchmark_.empty()) {
    const scenario::PlannedSeries& last = *benchmark_.back().series;
    if (last.benchmark == series.benchmark && last.experiment == series.experiment &&
        last.methods == series.methods) {
      return;
    }
    flush_benchmark();
  }
  show_progress(series);
}

void Console::finish_point(const scenario::PlannedSeries& series, bool measured) {
  const double allowed = sampling_time(series, launch_.topology.machine);
  ++points_done_;
  allowed_ahead_ -= allowed;
  if (measured) allowed_so_far_ += allowed;
  if (system::now() - last_progress_ > seconds_between_progress_lines) show_progress(series);
}

void Console::finish_series(const scenario::PlannedSeries& series, Rows rows, int unused_budget) {
  points_ -= unused_budget;
  allowed_ahead_ -= unused_budget * sampling_time(series, launch_.topology.machine);
  all_rows_.insert(all_rows_.end(), rows.begin(), rows.end());
  benchmark_.push_back({&series, std::move(rows)});
}

void Console::show_progress(const scenario::PlannedSeries& series) {
  if (launch_.options.quiet) return;
  last_progress_ = system::now();
  // Points mostly converge early, so go by the share of their time that they have used so far.
  const double pace = allowed_so_far_ > 0 ? (last_progress_ - start_) / allowed_so_far_ : 1;
  tell(fmt::format("[{}/{} points, about {} left] {}", points_done_, points_,
                   format_duration(std::max(allowed_ahead_ * pace, 1.0)),
                   printable(series.benchmark)));
}

void Console::flush_benchmark() {
  // Many teams are too many for a table: their summary comes at the end.
  std::erase_if(benchmark_, [](const Finished& finished) {
    return system::has_many_teams(finished.series->team);
  });
  if (!benchmark_.empty() && !launch_.options.quiet) {
    show('\n' + benchmark_table(benchmark_) + '\n');
  }
  benchmark_.clear();
}

void Console::finish() {
  flush_benchmark();
  show(table_legend());
  show(fmt::format("\n{} in {}: {}\n", plural(std::ssize(all_rows_), "row"),
                   format_duration(system::now() - start_), output_));
  for (const results::Warning& warning : results::warnings::all) {
    const auto rows =
        std::ranges::count_if(all_rows_, [&](const Row& row) { return has_warning(row, warning); });
    // Even a quiet run must not pass disturbed times off as measurements.
    const bool is_due = warning.code == results::warnings::disturbed.code || !launch_.options.quiet;
    if (rows > 0 && is_due && !has_warning(launch_.columns, warning) &&
        could_change_an_answer(warning, all_rows_))
      warn(warning, fmt::format(" ({} of {} rows)", rows, all_rows_.size()));
  }
  if (launch_.options.quiet) report_rows_with(Status::skipped, "note", all_rows_);  // no tables
  report_rows_with(Status::failed, "warning", all_rows_);
  report_rows_with(Status::invalid, "error", all_rows_);
  if (launch_.options.quiet) return;

  constexpr size_t most_answers = 8;
  const results::Dataset dataset(all_rows_, scenario::catalogue());
  for (const report::Page& answer :
       {report::page_of(analysis::analyse_links(dataset)),
        report::short_page_of(analysis::advise(dataset), most_answers)}) {
    if (!answer.empty()) show('\n' + answer.terminal());
  }
}

void Console::show(const std::string& text) const {
  if (launch_.options.quiet) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace mpibench::run
