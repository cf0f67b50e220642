#include "analysis/score/tools.hpp"

#include "results/import/agreement.hpp"

namespace mpibench::analysis {
namespace {

const Metric* by_rank_mean(const Metric* metric) {
  if (metric->member == &results::Row::median_us) return &metrics[1];
  return metric->member == bus_by_rank_mean.member ? &bus_by_rank_mean : metric;
}

}  // namespace

std::set<std::string> tools_for(const SpecPoint& point, std::span<const Site> sites) {
  std::set<std::string> tools;
  for (const Site& site : sites) {
    for (const Result* result : selected(site, point)) tools.insert(result->row->tool);
  }
  return tools;
}

Spec for_mixed_tools(Spec spec, std::span<const Site> sites, const results::Catalogue& catalogue) {
  for (SpecPoint& point : spec.points) {
    const std::set<std::string> tools = tools_for(point, sites);
    if (tools.size() < 2) continue;
    bool is_collective = true;
    for (const Site& site : sites) {
      for (const Result* result : selected(site, point)) {
        const results::Row& row = *result->row;
        is_collective &= catalogue.of(row.experiment).is_osu_collective();
        for (const std::string& other : tools) {
          if (point.disagreement.empty())
            point.disagreement = results::known_disagreement(row, row.tool, other);
        }
      }
    }
    if (!is_collective) continue;
    point.metric = by_rank_mean(point.metric);
    for (Limit& limit : point.limits) limit.judged_by = by_rank_mean(limit.metric);
  }
  return spec;
}

}  // namespace mpibench::analysis
