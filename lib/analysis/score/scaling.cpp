#include "analysis/score/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/score/contenders.hpp"
#include "analysis/score/tools.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {
namespace {

using results::Catalogue;
using results::Row;
using Stop = Scaling::Stop;

/// How many times worse than the job's growth explains a figure has to get.
constexpr double collapse_factor = 3;

/// What each rank has to move, in multiples of the size. 0 if that is not known.
double traffic_of(const Row& row, const Catalogue& catalogue) {
  if (row.bytes == 0) return catalogue.of(row.experiment).collective ? 1 : 0;
  return row.bus_mb_per_s.value_or(0) * row.median_us.value_or(0) / static_cast<double>(row.bytes);
}

/// The share of that traffic which leaves a node: all but that among the node's own ranks. Where
/// the bus bandwidth is the plain rate, as in a broadcast, one message crosses whatever the nodes.
double share_between_nodes(const Row& row) {
  if (row.bytes == 0 || row.ranks < 2 || row.bus_mb_per_s == row.mb_per_s) return 1;
  const auto ranks = static_cast<double>(row.ranks);
  return (ranks - ranks / static_cast<double>(row.nodes)) / (ranks - 1);
}

/// The factor by which a healthy system may get worse from one job to a larger one.
double explained_loss(const Stop& from, const Stop& to, const Metric& metric,
                      const Catalogue& catalogue) {
  const auto growth = [](auto before, auto after) { return static_cast<double>(after) / before; };
  const double before = traffic_of(*from.row, catalogue), after = traffic_of(*to.row, catalogue);
  if (before == 0 || after == 0 || from.job.nodes == 0) return growth(from.job.ranks, to.job.ranks);
  // Short messages pass through the levels of a tree, and long ones through a pipeline.
  const double levels =
      from.row->bytes < 1 << 20 ? growth(std::log(from.job.nodes), std::log(to.job.nodes)) : 1;
  const double time = std::max(levels, growth(before * share_between_nodes(*from.row),
                                              after * share_between_nodes(*to.row)));
  return metric.member == &Row::bus_mb_per_s ? time * before / after : time;
}

std::optional<Scaling::Collapse> collapse_in(const std::vector<Stop>& stops, const Metric& metric,
                                             const Catalogue& catalogue) {
  std::optional<Scaling::Collapse> found;
  double worst = std::log(collapse_factor);
  for (const Stop& from : stops) {
    for (const Stop& to : stops) {
      // Leaving one node for the network, or filling nodes up, is slower for good reasons.
      const bool is_scaled_out = from.job.nodes != 1 && to.job.ranks > from.job.ranks &&
                                 to.job.ranks * from.job.nodes == from.job.ranks * to.job.nodes &&
                                 (from.job.nodes == 0) == (to.job.nodes == 0);
      if (!is_scaled_out) continue;
      const double excess = metric.cost(to.value) - metric.cost(from.value) -
                            std::log(explained_loss(from, to, metric, catalogue));
      if (excess <= worst) continue;
      worst = excess;
      found = {from, to};
    }
  }
  return found;
}

/// A launch counts if it has all of the parts.
std::vector<Stop> stops_of(const ByPart& own, const std::set<Part>& parts, const Metric& metric) {
  std::map<JobSize, std::map<std::uint32_t, std::vector<const Result*>>> jobs;
  for (const Part& part : parts) {
    std::map<JobSize, std::vector<const Result*>> rows;
    for (const Result* result : own.at(part))
      rows[{result->row->nodes, result->row->ranks}].push_back(result);
    for (const auto& [job, results] : rows) {
      for (const Result* result : worst_of_each_launch(results, metric))
        jobs[job][result->launch].push_back(result);
    }
  }
  std::vector<Stop> stops;
  for (const auto& [job, launches] : jobs) {
    std::vector<double> costs;
    for (const auto& [launch, results] : launches) {
      if (results.size() == parts.size()) costs.push_back(stats::mean(costs_of(results, metric)));
    }
    if (costs.empty()) continue;
    const auto [low, high] = std::minmax(
        {metric.figure(std::ranges::min(costs)), metric.figure(std::ranges::max(costs))});
    stops.push_back({job, std::ssize(costs), metric.figure(stats::mean(costs)), low, high,
                     launches.begin()->second.front()->row});
  }
  return stops;
}

/// Jobs on as many nodes, but with other ranks, belong to different lines.
void add_lines(const Site& site, std::vector<Stop> stops, Scaling& scaling) {
  const auto count = [&](const Stop& stop) { return scaling.count(stop.job); };
  std::ranges::stable_sort(stops, {}, count);
  const bool is_one = std::ranges::adjacent_find(stops, {}, count) == stops.end();
  std::map<double, std::vector<Stop>> by_density;
  for (const Stop& stop : stops) {
    const bool is_plain = is_one || stop.job.nodes == 0;
    by_density[is_plain ? 0 : static_cast<double>(stop.job.ranks) / stop.job.nodes].push_back(stop);
  }
  for (auto& [density, own] : by_density) {
    scaling.lines.push_back(
        {density > 0 ? fmt::format("{}, {:.3g} per node", site.name, density) : site.name, site.key,
         std::move(own)});
  }
}

Scaling scaling_of(const SpecPoint& test, std::span<const Site> sites, const Catalogue& catalogue) {
  std::vector<std::pair<const Site*, ByPart>> found;
  std::optional<std::set<Part>> shared;
  for (const Site& site : sites) {
    ByPart own = by_part(site, test, Parts::By::nothing, catalogue);
    if (own.empty()) continue;
    std::set<Part> both;
    for (const auto& part : own) {
      if (!shared || shared->contains(part.first)) both.insert(part.first);
    }
    shared = std::move(both);
    found.emplace_back(&site, std::move(own));
  }
  Scaling scaling{.test = test.name,
                  .benchmark = test.benchmark,
                  .metric = test.metric,
                  .disagreement = test.disagreement};
  const bool is_sweep = what_varies(test, sites, catalogue) == Parts::By::sweep;
  std::vector<std::vector<Stop>> stops;
  for (const auto& [site, own] : found) {
    std::set<std::int64_t> nodes;
    for (const Stop& stop : stops.emplace_back(stops_of(own, *shared, *test.metric)))
      scaling.by_nodes &= stop.job.nodes > 0 && (nodes.insert(stop.job.nodes).second || !is_sweep);
  }
  for (size_t i = 0; i < found.size(); ++i) add_lines(*found[i].first, stops[i], scaling);
  for (Scaling::Line& line : scaling.lines)
    line.collapse = collapse_in(line.stops, *test.metric, catalogue);
  return scaling;
}

void add_bounds(const SpecPoint& point, Scaling& scaling) {
  const std::optional<std::int64_t> count = scaling.by_nodes ? point.nodes : point.ranks;
  if (!count && (point.nodes || point.ranks)) return;
  for (const Limit& limit : point.limits) {
    if (&limit.column() == scaling.metric) scaling.bounds.push_back({limit.bound, count});
  }
}

}  // namespace

std::set<std::int64_t> Scaling::counts() const {
  std::set<std::int64_t> all;
  for (const Line& line : lines) {
    for (const Stop& stop : line.stops) all.insert(count(stop.job));
  }
  return all;
}

std::vector<Scaling> scalings_of(const Spec& spec, std::span<const Site> sites,
                                 const Catalogue& catalogue) {
  std::vector<Scaling> scalings;
  std::map<std::pair<std::string, const Metric*>, size_t> places;
  for (const SpecPoint& point : spec.points) {
    const auto [place, added] = places.try_emplace({point.test(), point.metric}, scalings.size());
    if (added) {
      SpecPoint test = point;
      if (point.ranks || point.nodes) test.name = point.test();
      test.ranks = test.nodes = std::nullopt;
      scalings.push_back(scaling_of(test, sites, catalogue));
    }
    add_bounds(point, scalings[place->second]);
  }
  std::erase_if(scalings, [](const Scaling& scaling) { return scaling.lines.empty(); });
  return scalings;
}

std::vector<Scaling> scalings_of_imports(const Dataset& dataset) {
  std::vector<Site> systems = dataset.sites(Dataset::By::systems);
  // For each benchmark: its first series, and how many series timed each size.
  std::map<std::string, std::pair<const results::Series*, std::map<std::int64_t, int>>> tests;
  for (const Site& site : systems) {
    for (const results::Series& series : site.series) {
      if (series.results().front()->row->tool.empty()) continue;
      auto& [first, sizes] = tests[series.key.benchmark];
      if (first == nullptr) first = &series;
      for (const Point& point : series.points) {
        // An empty collective operation returns at once.
        const bool says_little = point.bytes == 0 && series.points.size() > 1;
        sizes[point.bytes] += says_little || point.tracks.front().timings.empty() ? 0 : 1;
      }
    }
  }
  Spec spec;
  for (auto& [benchmark, test] : tests) {
    auto& [series, sizes] = test;
    const int most = std::ranges::max_element(sizes, {}, [](auto it) { return it.second; })->second;
    std::erase_if(sizes, [&](const auto& size) { return size.second < most; });
    const Row& row = *series->results().front()->row;
    const bool is_rate = series->declared->shows_rate(series->declared->values(row.params));
    for (const std::int64_t bytes : std::set{sizes.begin()->first, sizes.rbegin()->first}) {
      SpecPoint& point =
          spec.points.emplace_back(SpecPoint{.benchmark = benchmark, .bytes = bytes});
      point.name = point.test();
      if (is_rate) point.metric = std::ranges::find(metrics, &Row::mb_per_s, &Metric::member);
    }
  }
  const std::vector<Site> sites = split_by_setting(std::move(systems), dataset, spec);
  const Catalogue& catalogue = dataset.catalogue();
  return scalings_of(for_mixed_tools(spec, sites, catalogue), sites, catalogue);
}

}  // namespace mpibench::analysis
