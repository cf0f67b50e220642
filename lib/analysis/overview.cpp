#include "analysis/overview.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace mpibench::analysis {
namespace {

using results::Row;
using stats::Estimate;

Estimate estimate_of(Row::Number value, Row::Number low = {}, Row::Number high = {}) {
  const double middle = value.value_or(0);
  return {middle, low > 0.0 ? *low : middle, high > 0.0 ? *high : middle};
}

/// `read` gives 0 for a row that lacks the figure.
template <class Read>
std::optional<Estimate> over_launches(const Track& track, Read read) {
  std::vector<double> values;
  Estimate last;
  for (const Result& result : track.timings) {
    if (const Estimate own = read(*result.row); own.value > 0) values.push_back((last = own).value);
  }
  if (values.empty() || track.status == results::Status::invalid) return std::nullopt;
  if (values.size() == 1) return last;
  return Estimate{stats::median(values), std::ranges::min(values), std::ranges::max(values)};
}

Reading reading_of(const Track& track, const std::string& baseline) {
  const auto median_of = [&](Row::Number Row::*column) {
    const auto found =
        over_launches(track, [&](const Row& row) { return estimate_of(row.*column); });
    return found ? std::optional(found->value) : std::nullopt;
  };
  const auto time = [](const Row& row) {
    return estimate_of(row.median_us, row.ci_low_us, row.ci_high_us);
  };
  const auto ratio = [&](const Row& row) {
    return row.baseline == baseline ? estimate_of(row.ratio, row.ratio_low, row.ratio_high)
                                    : Estimate{};
  };
  const auto rate = [&](const Row& row) {
    const auto [us, low, high] = time(row);
    const double value = row.mb_per_s.value_or(0);
    return Estimate{value, value * us / high, value * us / low};
  };
  return {&track,
          over_launches(track, time),
          over_launches(track, ratio),
          over_launches(track, rate),
          over_launches(track, [](const Row& row) { return estimate_of(row.rank_mean_us); }),
          median_of(&Row::bus_mb_per_s),
          median_of(&Row::messages_per_s),
          median_of(&Row::p99_us),
          median_of(&Row::setup_us)};
}

}  // namespace

std::string baseline_of(const results::Series& series) {
  std::map<std::string, int> votes;
  for (const Result* result : series.results()) ++votes[result->row->baseline];
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::vector<Reading> readings_of(const results::Series& series) {
  const std::string baseline = baseline_of(series);
  std::vector<Reading> readings;
  for (const Point& point : series.points) {
    for (const Track& track : point.tracks) readings.push_back(reading_of(track, baseline));
  }
  return readings;
}

}  // namespace mpibench::analysis
