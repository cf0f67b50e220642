#include "analysis/advice/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/advice/losses.hpp"

namespace mpibench::analysis {
namespace {

/// A difference that no tie may hide.
constexpr double notable = 1.10;

/// Two methods over the sizes of a range.
struct Duel {
  Gain gain;
  /// Geometric means of the time of `gain.over` over that of `gain.method`.
  double mean = 1;
  double mean_high = 1;
  /// The largest ratio that is certain at some size.
  double certain = 0;
  /// Whether both were measured at every size.
  bool complete = true;

  bool won() const {
    return certain > notable || (certain > results::tie_margin && mean > results::tie_margin);
  }
  bool tied() const { return !won() && mean_high <= notable; }
};

Duel duel(const Contest& contest, const SizeSpan& sizes, const std::string& method,
          const std::string& other) {
  Duel result{{method, other, std::numeric_limits<double>::infinity(), 1}};
  stats::Estimate log_sum;
  int count = 0;
  const auto first = std::ranges::lower_bound(contest.points, sizes.from, {}, &Point::bytes);
  const auto end = std::ranges::upper_bound(contest.points, sizes.to, {}, &Point::bytes);
  for (const Point& point : std::span(first, end)) {
    if (!point.has(method) || !point.has(other)) {
      result.complete = false;
      continue;
    }
    const stats::Estimate ratio = ratio_at(point, other, method);
    const double clear_gain = ratio.low > results::tie_margin ? ratio.value : 1;
    result.gain.least = std::min(result.gain.least, clear_gain);
    result.gain.most = std::max(result.gain.most, clear_gain);
    result.certain = std::max(result.certain, ratio.low);
    log_sum.value += std::log(ratio.value);
    log_sum.high += std::log(ratio.high);
    ++count;
  }
  result.mean = std::exp(log_sum.value / std::max(count, 1));
  result.mean_high = std::exp(log_sum.high / std::max(count, 1));
  return result;
}

std::optional<Gain> gain_of_new_layout(const Contest& contest, const Range& range) {
  std::optional<Duel> best;
  for (const std::string& method : contest.choices) {
    if (std::ranges::count(contest.drop_in, method) > 0) continue;
    const Duel result = duel(contest, range.sizes, method, range.method);
    if (result.won() && (!best || result.mean > best->mean)) best = result;
  }
  return best ? std::optional(best->gain) : std::nullopt;
}

Range describe(const Contest& contest, const Compromise& pick) {
  Range range;
  range.sizes = pick.sizes;
  range.method = pick.method;
  std::vector<Duel> wins;
  for (const std::string& other : contest.drop_in) {
    if (other == range.method) continue;
    const Duel result = duel(contest, range.sizes, range.method, other);
    if (result.won()) {
      wins.push_back(result);
    } else if (result.complete) {
      (result.tied() ? range.tied : range.unclear).push_back(other);
    }
  }
  if (!wins.empty()) {
    const bool beats_baseline = wins.front().gain.over == contest.drop_in.front();
    range.gain = (beats_baseline ? wins.front() : std::ranges::min(wins, {}, &Duel::mean)).gain;
  }
  range.new_layout = gain_of_new_layout(contest, range);
  return range;
}

}  // namespace

std::vector<Range> find_ranges(const Contest& contest) {
  std::vector<Range> ranges;
  for (const Compromise& pick : split_by_winner(losses_of(contest, contest.drop_in))) {
    ranges.push_back(describe(contest, pick));
  }
  return ranges;
}

const Range& range_at(const std::vector<Range>& ranges, std::int64_t bytes) {
  const auto found = std::ranges::partition_point(
      ranges, [&](const Range& range) { return range.sizes.to < bytes; });
  return found == ranges.end() ? ranges.back() : *found;
}

}  // namespace mpibench::analysis
