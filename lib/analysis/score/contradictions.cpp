#include "analysis/score/contradictions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace mpibench::analysis {
namespace {

using results::Row;
using NumberColumn = Row::Number Row::*;

constexpr std::array checked_columns{
    &Row::median_us, &Row::ci_low_us,      &Row::ci_high_us,   &Row::min_us,    &Row::mean_us,
    &Row::p99_us,    &Row::rank_mean_us,   &Row::ratio,        &Row::ratio_low, &Row::ratio_high,
    &Row::mb_per_s,  &Row::messages_per_s, &Row::bus_mb_per_s, &Row::sent_bytes};

/// What a figure may have been before it was rounded.
struct Unrounded {
  double low = 0, high = 0;

  Unrounded operator*(const Unrounded& by) const { return {low * by.low, high * by.high}; }
  Unrounded operator*(double by) const { return {low * by, high * by}; }
  bool holds(double figure) const { return low <= figure && figure <= high; }
};
using Known = std::optional<Unrounded>;

bool exceeds(const Known& a, const Known& b) { return a && b && a->low > b->high; }

/// Other tools print two decimals, whatever the other rows of the column have.
Unrounded as_printed(double figure, double step = 0) {
  const bool has_two_decimals = std::abs(100 * figure - std::round(100 * figure)) < 1e-6;
  const double slack = 0.0025 * figure + 0.51 * std::max(step, has_two_decimals ? 0.01 : 0);
  return {std::max(figure - slack, 0.0), figure + slack};
}

/// How finely one column of one file is written. A spreadsheet saves a column as it shows it: with
/// so many decimals or so many digits. One short number among long ones was typed, not rounded.
class Precision {
 public:
  void add(double figure) {
    if (figure <= 0) return;
    const std::string text = fmt::format("{:.6e}", figure);
    const int digits = std::max(1, static_cast<int>(text.substr(0, 8).find_last_not_of("0.")));
    digits_ = std::max(digits_, digits);
    decimals_ = std::max(decimals_, digits - 1 - exponent_of(figure));
    ++figures_;
  }

  double step_at(double figure) const {
    // One or two figures may be whole by chance.
    const double by_decimals = std::pow(10, -std::max(decimals_, figures_ < 3 ? 1 : 0));
    if (figure <= 0) return by_decimals;
    return std::max(by_decimals, std::pow(10, exponent_of(figure) + 1 - digits_));
  }

 private:
  static int exponent_of(double figure) {
    return static_cast<int>(std::floor(std::log10(figure) + 1e-9));
  }

  int digits_ = 2, decimals_ = 0;
  std::int64_t figures_ = 0;
};

using Precisions = std::array<Precision, checked_columns.size()>;

/// A row's figures, with their rounding.
struct RowFigures {
  const Row& row;
  const Precisions& precisions;

  Known operator()(NumberColumn column) const {
    const Row::Number figure = row.*column;
    if (!figure) return std::nullopt;
    const auto place = std::ranges::find(checked_columns, column) - checked_columns.begin();
    return as_printed(*figure, precisions[place].step_at(*figure));
  }
  Known operator()(const char* name) const {
    const auto figure = results::figure_of(row, name);
    return figure ? Known(as_printed(*figure)) : std::nullopt;
  }
};

/// Among the mean over the ranks and what other tools print beside it.
std::optional<std::string> contradiction_over_ranks(const RowFigures& of) {
  const Row& row = of.row;
  const Unrounded time = *of(&Row::median_us);
  const Known mean = of(&Row::rank_mean_us);
  if (exceeds(mean, time)) return "rank_mean_us is above the slowest rank's time";
  if (exceeds(time * (1.0 / static_cast<double>(row.ranks)), mean))
    return "rank_mean_us is below the slowest rank's share";
  if (row.tool.empty()) return std::nullopt;

  if (exceeds(of("rank_min_us"), mean.value_or(time)) || exceeds(time, of("rank_max_us")))
    return "the mean is outside rank_min_us to rank_max_us";
  if (row.tool != "osu") return std::nullopt;
  if (exceeds(time, mean)) return "rank_mean_us is not OSU's time";
  const auto figure = [&](const char* name) { return results::figure_of(row, name); };
  const auto overlap = figure("overlap"), pure = figure("pure_us"), work = figure("compute_us");
  if (overlap && pure && work) {
    const double exposed = std::min(*row.median_us - *work, *pure),
                 claimed = *pure * (1 - *overlap / 100);
    if (std::abs(exposed - claimed) > 3 * (time.high - time.low))
      return "overlap does not follow from the times";
  }
  return std::nullopt;
}

/// What a series' experiment declares of its rates.
struct RateFactors {
  explicit RateFactors(const results::Series& series) {
    const results::Declared& declared = *series.declared;
    const int ranks = static_cast<int>(series.key.ranks);
    try {
      const Value keys = declared.values(series.key.params);
      if (declared.streams != nullptr) streams = declared.streams(keys, ranks);
      bus = declared.bus_factor(keys, ranks);
    } catch (const InputError&) {
      streams.reset();  // its keys were edited
    }
  }

  std::optional<double> streams;
  double bus = 0;
};

std::optional<std::string> contradiction_in_rates(const RowFigures& of,
                                                  const RateFactors& factors) {
  const Unrounded time = *of(&Row::median_us);
  const Known rate = of(&Row::mb_per_s), bus = of(&Row::bus_mb_per_s);
  const auto bytes = static_cast<double>(of.row.bytes);
  Known messages = of(&Row::messages_per_s);
  if (messages) {
    messages = {messages->low - 0.51, messages->high + 0.51};
    const Unrounded implied = *messages * time * 1e-6;
    if (!implied.holds(factors.streams.value_or(std::max(1.0, std::ceil(implied.low)))))
      return "messages_per_s does not follow from median_us";
  }
  if (rate && factors.streams && bytes > 0) {
    if (!(*rate * time).holds(*factors.streams * bytes))
      return "mb_per_s does not follow from median_us";
  } else if (const Known sent = of(&Row::sent_bytes); rate && messages && sent) {
    // The payload varies in some experiments, but is never more than what is sent.
    if (rate->low * 1e6 > 1.01 * messages->high * std::max(sent->high, bytes))
      return "mb_per_s does not follow from messages_per_s";
  }
  if (bus && factors.bus > 0 && of.row.tool.empty() && !(*bus * time).holds(factors.bus * bytes))
    return "bus_mb_per_s does not follow from median_us";
  return std::nullopt;
}

/// The columns that can't both be true.
std::optional<std::string> contradiction_in(const RowFigures& of, const RateFactors& factors) {
  const Known time = of(&Row::median_us), least = of(&Row::min_us), tail = of(&Row::p99_us);
  if (exceeds(of(&Row::ci_low_us), time) || exceeds(time, of(&Row::ci_high_us)))
    return "median_us is outside its interval";
  if (exceeds(of(&Row::ratio_low), of(&Row::ratio)) ||
      exceeds(of(&Row::ratio), of(&Row::ratio_high)))
    return "ratio is outside its interval";
  if (exceeds(least, time) || exceeds(least, of(&Row::mean_us)))
    return "min_us is not the least time";
  if (tail && exceeds(least, *tail * 2)) return "p99_us is below min_us";
  if (auto cause = contradiction_over_ranks(of)) return cause;
  return contradiction_in_rates(of, factors);
}

}  // namespace

std::optional<Flag> contradictions_in(const Dataset& dataset, const Site& site) {
  std::map<std::string_view, Precisions> by_file;
  const auto precisions_for = [&](const Result* result) -> Precisions& {
    return by_file[dataset.launches()[result->launch].file];
  };
  for (const results::Series& series : site.series) {
    for (const Result* result : series.results()) {
      Precisions& precisions = precisions_for(result);
      for (size_t i = 0; i < checked_columns.size(); ++i)
        precisions[i].add((result->row->*checked_columns[i]).value_or(0));
    }
  }
  Flag flag{.kind = Flag::Kind::contradicts, .blocking = true};
  for (const results::Series& series : site.series) {
    const RateFactors factors(series);
    for (const Result* result : series.results()) {
      ++flag.of_rows;
      if (!result->row->ok() || result->refined) continue;
      const auto cause = contradiction_in({*result->row, precisions_for(result)}, factors);
      if (cause && flag.rows++ == 0) std::tie(flag.name, flag.row) = std::pair(*cause, result->row);
    }
  }
  return flag.rows > 0 ? std::optional(std::move(flag)) : std::nullopt;
}

}  // namespace mpibench::analysis
