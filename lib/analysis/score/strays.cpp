#include "analysis/score/strays.hpp"

#include <algorithm>
#include <cmath>

#include "stats/median.hpp"

namespace mpibench::analysis {
namespace {

/// How far from the median a cost has to be: five robust standard deviations, and a factor that
/// matters. That factor is larger for few launches, whose spread is a rough guess. A factor of 3
/// is always enough, since strays that are half of the launches widen the spread themselves.
double stray_distance(std::vector<double> costs, double middle) {
  for (double& cost : costs) cost = std::abs(cost - middle);
  const double least = std::log(costs.size() < 8 ? 1.5 : 1.25);
  return std::clamp(5 * 1.4826 * stats::median(std::move(costs)), least, std::log(3.0));
}

}  // namespace

Strays strays_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                 const Parts& parts) {
  const Metric& metric = *point.metric;
  const ByPart found = by_part(site, point, parts.by, dataset.catalogue());
  const std::set<Part> all = parts_in(found);
  // As for a limit, a launch counts once for each job size.
  using Run = std::pair<std::uint32_t, JobSize>;
  std::set<Run> launches;
  std::multimap<double, std::pair<Run, Strays::Stray>, std::greater<>> by_distance;
  for (const auto& [part, results] : found) {
    const std::vector<const Result*> fellows = worst_of_each_launch(results, metric);
    for (const Result* result : fellows) launches.emplace(result->launch, part.job);
    if (fellows.size() < 3) continue;
    const std::vector<double> costs = costs_of(fellows, metric);
    const double middle = stats::median(costs), least = stray_distance(costs, middle);
    for (size_t i = 0; i < fellows.size(); ++i) {
      const double distance = std::abs(costs[i] - middle);
      if (distance <= least) continue;
      Strays::Stray stray{{*fellows[i], metric, dataset}, metric.figure(middle)};
      stray.figure.part = part;
      by_distance.emplace(distance, std::pair(Run(fellows[i]->launch, part.job), std::move(stray)));
    }
  }
  Strays strays{point.name, &metric, std::ssize(launches)};
  // Each launch is named once, where it is the farthest off.
  for (const auto& [distance, stray] : by_distance) {
    if (launches.erase(stray.first) == 0) continue;
    std::optional<Part>& part = strays.launches.emplace_back(stray.second).figure.part;
    if (part) part = told_apart(*part, all);
  }
  return strays;
}

}  // namespace mpibench::analysis
