#include "results/import/figures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/csv_writer.hpp"
#include "support/text.hpp"

namespace mpibench::results::import {
namespace {

/// The first of these columns that the table has.
Row::Number column(const Reading& reading, std::initializer_list<const char*> labels) {
  for (const char* label : labels) {
    if (reading.figures.contains(label)) return reading.figures.at(label);
  }
  return std::nullopt;
}

Row::Number printed_time(const Reading& reading) {
  return column(reading,
                {"avglatency(us)", "latency(us)", "overall(us)", "t[usec]", "t_max[usec]", "time"});
}

Row::Number printed_rate(const Reading& reading) {
  return column(reading, {"bandwidth(mb/s)", "bi-bandwidth(mb/s)", "mb/s", "mbytes/sec"});
}

constexpr const char* from_rate_note = "a mean, from the printed rate";

/// A figure that is computed gets no more digits than our own have.
double computed(double value) { return std::stod(csv_number(value)); }

/// nccl-tests prints GB/s with two decimals, so for a low rate the time has more digits.
Row::Number precise_rate(const Reading& reading, const char* label) {
  const double rate = column(reading, {label}).value_or(0);
  return rate >= 1 ? Row::Number(1000 * rate) : std::nullopt;
}

std::string other_figures(const Reading& reading) {
  const Pairs names{{"minlatency(us)", "rank_min_us"},   {"maxlatency(us)", "rank_max_us"},
                    {"t_min[usec]", "rank_min_us"},      {"compute(us)", "compute_us"},
                    {"purecomm.(us)", "pure_us"},        {"overlap(%)", "overlap"},
                    {"coll.init(us)", "start_us"},       {"mpi_test(us)", "test_us"},
                    {"mpi_wait(us)", "wait_us"},         {"mincomm.(us)", "pure_rank_min_us"},
                    {"maxcomm.(us)", "pure_rank_max_us"}};
  Pairs figures;
  for (const auto& [label, value] : reading.figures) {
    std::string name = names.contains(label) ? names.at(label) : "";
    if (const size_t tail = label.find("tail");
        tail != std::string::npos && label != "p99taillat(us)")
      name = label.substr(0, tail) + (label.ends_with("(us)") ? "_us" : "_mb_per_s");
    if (!name.empty()) figures[name] = fmt::format("{:.15g}", value);
  }
  return format_pairs(figures);
}

}  // namespace

double printed_figure(const Reading& reading) {
  return printed_time(reading).value_or(printed_rate(reading).value_or(0));
}

double printed_figure(const Row& row) {
  return (row.note.starts_with(from_rate_note) ? row.mb_per_s : row.median_us).value_or(0);
}

double bytes_per_mb(const Listing& listing, double streams) {
  constexpr double decimal = 1e6, binary = 1 << 20;
  double most = 0, found = decimal;
  for (const Reading& reading : listing.readings) {
    const double rate = column(reading, {"mbytes/sec"}).value_or(0),
                 time = printed_time(reading).value_or(0);
    const double messages =
        time > 0 ? streams * 1e6 / time : column(reading, {"msg/sec"}).value_or(0);
    // The row whose two figures have the most digits.
    const double digits = std::min(rate, time > 0 ? time : messages / 100);
    if (digits <= std::max(most, 1.0)) continue;
    most = digits;
    found = std::abs(column(reading, {"size"}).value_or(0) * messages / rate / binary - 1) < 0.02
                ? binary
                : decimal;
  }
  return found;
}

void fill_figures(Row& row, const Reading& reading, double streams, double bytes_per_mb) {
  const auto bytes = static_cast<double>(row.bytes);
  Row::Number time = printed_time(reading), messages = column(reading, {"messages/s", "msg/sec"});
  Row::Number rate = printed_rate(reading);
  if (row.tool == "nccl") rate = precise_rate(reading, "algbw");
  std::vector<std::string> notes{time ? "a mean over the iterations" : from_rate_note, row.note};
  if (rate && bytes_per_mb != 1e6) {
    rate = computed(*rate * bytes_per_mb / 1e6);
    notes.emplace_back("the printed MB were 2^20 bytes");
  }
  // From whichever has more digits.
  if (!time && messages > 100 * rate.value_or(0)) time = computed(streams * 1e6 / *messages);
  if (!time && rate > 0.0) time = computed(streams * bytes / *rate);

  if (reading.invalid || !(time > 0.0)) {
    row.status = reading.invalid ? Status::invalid : Status::skipped;
    row.note = reading.invalid           ? "it failed the tool's own validation"
               : reading.gave_up.empty() ? "the printed figure is 0"
                                         : "the tool gave up: " + reading.gave_up;
    return;
  }
  std::erase(notes, "");
  row.note = join(notes, "; ");
  row.median_us = row.mean_us = time;
  row.sent_bytes = bytes;
  row.mb_per_s = rate.value_or(computed(streams * bytes / *time));
  row.messages_per_s = messages.value_or(computed(streams * 1e6 / *time));
  row.rank_mean_us = column(reading, {"t_avg[usec]"});
  if (row.tool == "osu" && row.experiment == "collective") row.rank_mean_us = time;
  row.p99_us = column(reading, {"p99taillat(us)"});
  if (const auto count = column(reading, {"iterations", "repetitions"}))
    row.iterations = std::llround(*count);
  row.figures = other_figures(reading);
}

void fill_bus_rate(Row& row, const Reading& reading, double factor) {
  // Most ranks leave such an operation early, so OSU's mean would give more than any link carries.
  const std::string operation = row.params.value("operation");
  const bool mean_misleads =
      row.tool == "osu" && (operation == "reduce" || operation.starts_with("gather"));
  const Row::Number time = mean_misleads ? column(reading, {"maxlatency(us)"}) : row.median_us;
  if (!row.ok() || factor <= 0 || !(time > 0.0)) return;
  row.bus_mb_per_s = precise_rate(reading, "busbw")
                         .value_or(computed(factor * static_cast<double>(row.bytes) / *time));
}

}  // namespace mpibench::results::import
