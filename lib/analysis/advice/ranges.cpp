#include "analysis/advice/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "analysis/advice/losses.hpp"

namespace mpibench::analysis {
namespace {

/// Two methods over the sizes of a range.
struct MethodComparison {
  Gain gain;
  /// Geometric means of the time of `gain.over` over that of `gain.method`.
  double mean = 1;
  double mean_high = 1;
  /// The largest ratio that is certain at some size.
  double certain = 0;
  /// Whether both were measured at every size.
  bool complete = true;

  bool won() const {
    return certain > notable_difference ||
           (certain > results::tie_margin && mean > results::tie_margin);
  }
  bool tied() const { return !won() && mean_high <= notable_difference; }
};

/// Against the fastest of the others at each size.
MethodComparison compare_methods(const Contest& contest, const SizeSpan& sizes,
                                 const std::string& method, const Methods& others) {
  MethodComparison result{{method, others.front(), std::numeric_limits<double>::infinity(), 1}};
  stats::Estimate log_sum;
  int count = 0;
  const auto first = std::ranges::lower_bound(contest.points, sizes.from, {}, &Point::bytes);
  const auto end = std::ranges::upper_bound(contest.points, sizes.to, {}, &Point::bytes);
  for (const Point& point : std::span(first, end)) {
    const Methods measured = measured_at(point, others);
    if (!point.has(method) || measured.empty()) {
      result.complete = false;
      continue;
    }
    const stats::Estimate ratio = ratio_at(point, fastest_at(point, measured), method);
    const double clear_gain = ratio.low > results::tie_margin ? ratio.value : 1;
    result.gain.least = std::min(result.gain.least, clear_gain);
    result.gain.most = std::max(result.gain.most, clear_gain);
    if (clear_gain > 1) result.gain.note_interval(ratio);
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
  std::optional<MethodComparison> best;
  for (const std::string& method : contest.choices) {
    if (std::ranges::count(contest.drop_in, method) > 0) continue;
    const MethodComparison result = compare_methods(contest, range.sizes, method, {range.method});
    if (result.won() && (!best || result.mean > best->mean)) best = result;
  }
  return best ? std::optional(best->gain) : std::nullopt;
}

/// `wins` are the methods that the range's own has beaten, the baseline first.
std::optional<Gain> gain_of(const Contest& contest, const Range& range,
                            std::vector<MethodComparison> wins) {
  if (wins.empty()) return std::nullopt;
  const auto idiom = [&](const MethodComparison& win) { return contest.idiom_of(win.gain.over); };
  const bool beats_baseline = wins.front().gain.over == contest.drop_in.front();
  const Gain first = wins.front().gain;
  const std::string& own = contest.idiom_of(range.method);
  if (beats_baseline && idiom(wins.front()) != own) return first;

  std::ranges::stable_sort(wins, {}, &MethodComparison::mean);
  std::optional<MethodComparison> closest;
  std::set<std::string> seen{own};
  for (const Methods& level : {range.tied, range.unclear}) {
    for (const std::string& method : level) seen.insert(contest.idiom_of(method));
  }
  for (const MethodComparison& win : wins) {
    if (!seen.insert(idiom(win)).second) continue;
    Methods siblings{win.gain.over};
    std::ranges::copy_if(contest.drop_in, std::back_inserter(siblings), [&](const std::string& it) {
      return it != win.gain.over && contest.idiom_of(it) == idiom(win);
    });
    MethodComparison whole = compare_methods(contest, range.sizes, range.method, siblings);
    if (siblings.size() > 1) whole.gain.idiom = idiom(win);
    if (whole.won() && (!closest || whole.mean < closest->mean)) closest = whole;
  }
  if (closest) return closest->gain;
  if (beats_baseline) return first;
  // A sibling is worth naming only where there is nothing else.
  return seen.size() == 1 ? std::optional(wins.front().gain) : std::nullopt;
}

Range describe(const Contest& contest, const Compromise& pick) {
  Range range;
  range.sizes = pick.sizes;
  range.method = pick.method;
  std::vector<MethodComparison> wins;
  for (const std::string& other : contest.drop_in) {
    if (other == range.method) continue;
    const MethodComparison result = compare_methods(contest, range.sizes, range.method, {other});
    if (result.won()) {
      wins.push_back(result);
    } else if (result.complete) {
      (result.tied() ? range.tied : range.unclear).push_back(other);
    }
  }
  range.gain = gain_of(contest, range, std::move(wins));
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
