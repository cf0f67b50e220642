#include "run/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/csv_writer.hpp"
#include "results/turns.hpp"
#include "results/warnings.hpp"
#include "stats/median.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::run {
namespace {

using measure::Outcome;
using results::Row;
using results::Verdict;

stats::Estimate ratio_of(const Outcome& outcome, const Outcome& other) {
  return stats::paired_ratio(outcome.samples_us, other.samples_us).value();
}

void fill_times(Row& row, const Outcome& outcome, const TeamResult& result) {
  const stats::Estimate time = stats::duration_interval(outcome.samples_us).value();
  row.median_us = time.value;
  row.ci_low_us = time.low;
  row.ci_high_us = time.high;
  row.min_us = std::ranges::min(outcome.samples_us);
  row.mean_us = stats::mean(outcome.samples_us);
  row.p99_us = outcome.p99_us;
  row.rank_mean_us = outcome.rank_mean_us;
  row.setup_us = outcome.setup_us;
  row.rounds = std::ssize(outcome.samples_us);
  row.iterations = outcome.iterations;

  row.sent_bytes = outcome.sent_bytes.value_or(result.payload_bytes);
  row.mb_per_s = result.streams * result.payload_bytes / time.value;
  row.messages_per_s = result.streams * 1e6 / time.value;
}

void fill_ratio(Row& row, const Outcome& outcome, const Outcome& baseline, double precision) {
  double width = stats::Estimate{*row.median_us, *row.ci_low_us, *row.ci_high_us}.relative_width();
  if (baseline.status == results::Status::ok) {
    const stats::Estimate ratio = ratio_of(outcome, baseline);
    row.ratio = ratio.value;
    row.ratio_low = ratio.low;
    row.ratio_high = ratio.high;
    width = std::max(width, ratio.relative_width());
  }
  row.converged = width <= precision;
  if (outcome.started_late) add_warning(row, results::warnings::late_starts);
}

void give_verdicts(Rows& rows, const std::vector<Outcome>& outcomes,
                   const scenario::PlannedSeries& series) {
  std::vector<size_t> choices;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].ok()) continue;
    if (series.methods[i].entry->role == Role::reference) {
      rows[i].verdict = Verdict::reference;
    } else {
      choices.push_back(i);
    }
  }
  if (choices.empty()) return;
  if (choices.size() > 1 && has_warning(rows[choices[0]], results::warnings::disturbed)) {
    for (const size_t i : choices) rows[i].verdict = Verdict::unclear;
    return;
  }
  size_t best = std::ranges::min(choices, {}, [&](size_t i) { return *rows[i].median_us; });
  // If the machine changes state during a point, two medians can fall on either side of the change.
  // Ratios within rounds are immune to that, so they decide.
  for (const size_t i : choices) {
    if (ratio_of(outcomes[best], outcomes[i]).low > results::tie_margin) best = i;
  }
  for (const size_t i : choices) {
    const stats::Estimate ratio = ratio_of(outcomes[i], outcomes[best]);
    rows[i].verdict = Verdict::unclear;
    if (ratio.low > results::tie_margin) rows[i].verdict = Verdict::slower;
    if (ratio.high < results::tie_margin) rows[i].verdict = Verdict::tied;
  }
  rows[best].verdict = Verdict::best;
}

/// Only where more rounds could change the answer: the winner, or else a lone method's time.
void warn_of_imprecision(Rows& rows) {
  const bool alone = std::ranges::count_if(rows, &Row::ok) == 1;
  const bool open = std::ranges::count(rows, Verdict::unclear, &Row::verdict) > 0;
  for (Row& row : rows) {
    const bool matters = row.verdict == Verdict::unclear || (row.verdict == Verdict::best && open);
    if (row.converged == false && (alone || matters))
      add_warning(row, results::warnings::not_converged);
  }
}

}  // namespace

Rows blank_rows(const Row& launch, const scenario::PlannedSeries& series, std::int64_t bytes) {
  Rows rows;
  for (const scenario::ChosenMethod& method : series.methods) {
    Row& row = rows.emplace_back(launch);
    row.scenario = series.scenario;
    row.scenario_hash = series.scenario_hash;
    row.benchmark = series.benchmark;
    row.experiment = series.experiment->name;
    row.params = series.params;
    row.timed = series.experiment->timed(series.parameters);
    row.ranks = series.ranks;
    row.bytes = bytes;
    row.method = method.name;
    row.baseline = series.methods.front().name;
    if (method.entry->role == Role::new_layout) row.caveat = results::caveat_new_layout;
  }
  return rows;
}

void fill_rows(Rows& rows, const TeamResult& result, const scenario::PlannedSeries& series) {
  const measure::Measurement& measurement = result.measurement;
  const std::vector<Outcome>& outcomes = measurement.outcomes;
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].status = outcomes[i].status;
    rows[i].note = outcomes[i].note;
    rows[i].nodes = result.nodes;
    rows[i].host_a = outcomes[i].host_a;
    rows[i].host_b = outcomes[i].host_b;
    if (system::has_many_teams(series.team))
      rows[i].params = series.params.with_hosts(rows[i].host_a, rows[i].host_b);
    if (result.crowded) add_warning(rows[i], results::warnings::oversubscribed);

    rows[i].device = result.device;
    if (result.shares_device && rows[i].ok())
      add_warning(rows[i], results::warnings::shared_device);
    results::Pairs figures;
    for (const auto& [name, value] : outcomes[i].figures)
      figures[name] = results::csv_number(value);
    rows[i].figures = results::format_pairs(figures);
    if (!rows[i].ok()) continue;
    if (result.lacks_cuda_ipc && !series.methods[i].entry->needs.stages)
      add_warning(rows[i], results::warnings::no_cuda_ipc);
    fill_times(rows[i], outcomes[i], result);
    if (const double factor =
            series.experiment->bus_factor(series.parameters, static_cast<int>(rows[i].ranks));
        factor > 0)
      rows[i].bus_mb_per_s = factor * result.payload_bytes / *rows[i].median_us;
    fill_ratio(rows[i], outcomes[i], outcomes.front(), series.settings.precision);
    if (measurement.disturbed) add_warning(rows[i], results::warnings::disturbed);
    rows[i].probe_line_ns = measurement.probes.line_ns;
    rows[i].probe_cpu_ns = measurement.probes.cpu_ns;
    rows[i].probe_copy_us = measurement.probes.copy_us;
  }
  give_verdicts(rows, outcomes, series);
  warn_of_imprecision(rows);
}

std::string point_id(const results::RowKey& row) {
  return fmt::format(
      "{:016x}", stable_hash(fmt::format("{}\n{}\n{}\n{}\n{}", row.benchmark, row.experiment,
                                         row.params.without_hosts().text(), row.ranks, row.bytes)));
}

std::string describe_point(const Row& row) {
  return fmt::format("benchmark '{}'{}, size {}", printable(row.benchmark),
                     row.params.empty() ? "" : " (" + printable(row.params.text()) + ")",
                     format_bytes(row.bytes));
}

std::string turn_lines(const Rows& rows, const measure::Measurement& measurement) {
  std::string text;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].ok()) text += results::turn_line(rows[i], measurement.outcomes[i].turns_us);
  }
  return text;
}

std::string samples_header() {
  return results::csv_line({"run_id", "benchmark", "experiment", "params", "bytes", "method",
                            "ranks", "round", "iterations", "time_us"});
}

std::string sample_lines(const Rows& rows, const measure::Measurement& measurement) {
  using results::csv_text;
  std::string text;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const Outcome& outcome = measurement.outcomes[i];
    for (size_t round = 0; round < outcome.samples_us.size(); ++round) {
      text += results::csv_line({row.run_id, csv_text(row.benchmark), row.experiment,
                                 csv_text(row.params.text()), std::to_string(row.bytes), row.method,
                                 std::to_string(row.ranks), std::to_string(round + 1),
                                 std::to_string(outcome.iterations),
                                 results::csv_number(outcome.samples_us[round])});
    }
  }
  return text;
}

}  // namespace mpibench::run
