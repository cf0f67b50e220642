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
  Mean figure;
  const Part* part = nullptr;
};

Judged judge(const std::vector<const Result*>& launches, const Limit& limit,
             const SpecPoint& point) {
  const Metric& metric = limit.column();
  std::vector<double> costs;
  costs.reserve(launches.size());
  for (const Result* result : launches) costs.push_back(metric.cost(*result->row));
  const stats::Shift mean = stats::mean_with_error(costs);
  Mean figure{metric.figure(mean.value), {}};
  stats::Estimate cost;
  if (launches.size() > 1) {
    cost = mean.interval();
    const auto [low, high] = std::minmax({metric.figure(cost.low), metric.figure(cost.high)});
    figure.interval = {figure.value, low, high};
  } else {
    const Row& row = *launches.front()->row;
    // Other tools print no interval.
    const double own = row.tool.empty() ? std::log1p(time_of(row).relative_width()) : 0;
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
const Row* worst_link(const std::vector<const Result*>& launches) {
  if (launches.front()->row->params.hosts().empty()) return nullptr;
  std::map<results::Params, int> times;
  for (const Result* result : launches) ++times[result->row->params];
  return std::ranges::max(launches, {}, [&](const Result* one) { return times[one->row->params]; })
      ->row;
}

LimitResult judge_limit(const Showing& showing, const Limit& limit, const SpecPoint& point) {
  LimitResult result{point.name,
                     std::string(limit.metric->limit_key),
                     std::string(limit.column().unit),
                     limit.bound,
                     Ruling::fail,
                     {},
                     showing.gap};
  std::vector<Judged> judged;
  for (const auto& [part, launches] : showing.parts) {
    judged.push_back(judge(launches, limit, point));
    judged.back().part = &part;
  }
  if (judged.empty()) return result;
  const Judged worst =
      std::ranges::max(judged, {}, [](const Judged& j) { return std::pair(j.ruling, j.cost); });
  result.ruling = worst.ruling;
  result.figure = worst.figure;
  if (showing.parts.size() > 1) result.worst_part = *worst.part;
  result.worst_link = worst_link(showing.parts.at(*worst.part));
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
          Mean{static_cast<double>(fewest), {}},
          showing.gap};
}

}  // namespace

std::vector<LimitResult> judge_limits(const Dataset& dataset, const Site& site,
                                      const SpecPoint& point, const std::set<Part>& parts) {
  std::vector<LimitResult> results;
  results.reserve(point.limits.size() + 1);
  for (const Limit& limit : point.limits) {
    results.push_back(
        judge_limit(showing_of(dataset, site, point, parts, limit.column()), limit, point));
  }
  if (point.launches) {
    results.push_back(judge_launches(showing_of(dataset, site, point, parts, *point.metric), point,
                                     *point.launches));
  }
  return results;
}

}  // namespace mpibench::analysis
