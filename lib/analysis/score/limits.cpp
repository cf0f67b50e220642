#include "analysis/score/limits.hpp"

#include <algorithm>
#include <cmath>

#include "stats/welch.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;

/// One launch says nothing of how launches differ, so it decides only this far from the limit.
constexpr double lone_launch_margin = 2;

struct Judged {
  Ruling ruling = Ruling::pass;
  double cost = 0;
  Figure figure;
  std::string where;
};

Judged judge(const RowRefs& launches, const Limit& limit, const SpecPoint& point) {
  const Metric& metric = *limit.metric;
  std::vector<double> costs;
  for (const Row* row : launches) costs.push_back(metric.cost((row->*metric.member).value_or(1)));
  const stats::Shift mean = stats::mean_with_error(costs);
  Figure figure{metric.figure(mean.value), {}};
  stats::Estimate cost;
  if (launches.size() > 1) {
    cost = mean.interval();
    const auto [low, high] = std::minmax({metric.figure(cost.low), metric.figure(cost.high)});
    figure.interval = {figure.value, low, high};
  } else {
    const double own = std::log1p(time_of(*launches.front()).relative_width());
    const double arm = own + (point.launches == 1 ? 0 : std::log(lone_launch_margin));
    cost = {mean.value, mean.value - arm, mean.value + arm};
  }
  const double bound = metric.cost(limit.bound);
  const Ruling ruling = cost.high <= bound ? Ruling::pass
                        : cost.low > bound ? Ruling::fail
                                           : Ruling::too_close;
  return {ruling, mean.value, figure, {}};
}

/// The link that was the worst most often, where the rows are links.
std::string worst_link(const RowRefs& launches) {
  const Row* row = std::ranges::max(launches, {}, [&](const Row* one) {
    return std::ranges::count(launches, one->params, &Row::params);
  });
  return row->experiment == "links" ? row->host_a + " - " + row->host_b : "";
}

LimitResult judge_limit(const Showing& showing, const Limit& limit, const SpecPoint& point) {
  LimitResult result{point.name,
                     std::string(limit.metric->limit_key),
                     std::string(limit.metric->unit),
                     limit.bound,
                     Ruling::fail,
                     {},
                     showing.gap};
  std::vector<Judged> judged;
  for (const auto& [part, launches] : showing.parts) {
    std::vector<std::string> where{showing.parts.size() > 1 ? part.label() : "",
                                   worst_link(launches)};
    std::erase(where, "");
    judged.push_back(judge(launches, limit, point));
    judged.back().where = join(where, ", ");
  }
  if (judged.empty()) return result;
  const Judged worst =
      std::ranges::max(judged, {}, [](const Judged& j) { return std::pair(j.ruling, j.cost); });
  result.ruling = worst.ruling;
  result.figure = worst.figure;
  if (!worst.where.empty()) result.note = "the worst is " + worst.where;
  if (worst.ruling == Ruling::too_close && !worst.figure.interval)
    result.note = "one launch is too few to tell";
  return result;
}

LimitResult judge_launches(const Showing& showing, const SpecPoint& point, std::int64_t wanted) {
  std::int64_t fewest = 0;
  for (const auto& [part, launches] : showing.parts) {
    fewest = fewest == 0 ? std::ssize(launches) : std::min(fewest, std::ssize(launches));
  }
  return {point.name,
          "launches",
          "launches",
          static_cast<double>(wanted),
          fewest >= wanted ? Ruling::pass : Ruling::fail,
          Figure{static_cast<double>(fewest), {}},
          showing.gap};
}

}  // namespace

std::vector<LimitResult> judge_limits(const Submission& submission, const SpecPoint& point,
                                      const std::set<Part>& parts) {
  std::vector<LimitResult> results;
  results.reserve(point.limits.size() + 1);
  for (const Limit& limit : point.limits) {
    results.push_back(
        judge_limit(showing_of(submission, point, parts, *limit.metric), limit, point));
  }
  if (point.launches) {
    results.push_back(judge_launches(showing_of(submission, point, parts, *point.metric), point,
                                     *point.launches));
  }
  return results;
}

}  // namespace mpibench::analysis
