#include "analysis/score/evidence.hpp"

#include <algorithm>

namespace mpibench::analysis {
namespace {

using results::Row;
using Results = std::vector<const Result*>;
using ByLaunch = std::map<std::uint32_t, Results>;
using Kind = Shortfall::Kind;

Part part_of(const Row& row, const results::Catalogue& catalogue, bool with_ranks) {
  const results::Declared& declared = catalogue.of(row.experiment);
  const results::Params params = row.params.without_hosts();
  const Value values = declared.values(params);
  results::Pairs kept = params.pairs();
  std::erase_if(kept,
                [&](const auto& it) { return declared.key(it.first).only_picks_ranks(values); });
  return {results::format_pairs(kept), row.bytes, row.method, with_ranks ? row.ranks : 0};
}

bool sweeps_ranks(const Results& results, const results::Catalogue& catalogue) {
  std::map<std::pair<std::uint32_t, Part>, std::int64_t> ranks;
  return std::ranges::any_of(results, [&](const Result* result) {
    const Row& row = *result->row;
    return ranks.try_emplace({result->launch, part_of(row, catalogue, false)}, row.ranks)
               .first->second != row.ranks;
  });
}

std::string job_of(const results::Launch& launch) { return launch.settings.at("world_ranks"); }

/// Every launch of a scenario that has the part has to have all of it.
std::optional<Shortfall> shortfall_in(const ByLaunch& launches, const Dataset& dataset,
                                      const Site& site, const Metric& metric, bool names_team) {
  std::set<std::string> hashes, jobs;
  size_t most = 0;
  for (const auto& [launch, results] : launches) {
    for (const Result* result : results) {
      if (!result->row->ok()) return Shortfall{Kind::not_ok, result->row};
      if (!metric.is_in(*result->row)) return Shortfall{.kind = Kind::no_metric, .metric = &metric};
    }
    hashes.insert(results.front()->row->scenario_hash);
    jobs.insert(job_of(dataset.launches()[launch]));
    most = std::max(most, results.size());
  }
  const auto due = std::ranges::count_if(site.launches, [&](std::uint32_t number) {
    const results::Launch& launch = dataset.launches()[number];
    if (launches.contains(number)) return true;
    // Another tool's launches are counted for each test. A job of another size has other teams.
    if (!launch.settings.at("tool").empty() || (names_team && !jobs.contains(job_of(launch))))
      return false;
    return std::ranges::any_of(launch.scenario_hashes,
                               [&](const std::string& hash) { return hashes.contains(hash); });
  });
  const auto whole = std::ranges::count_if(
      launches, [&](const auto& launch) { return launch.second.size() == most; });
  if (whole == due) return std::nullopt;
  return Shortfall{Kind::missing_in_some, nullptr, due - whole, due};
}

/// For a point that selects nothing here.
Shortfall absence_of(const SpecPoint& point, const Site& site) {
  for (const results::Series& series : site.series) {
    if (series.key.benchmark != point.benchmark) continue;
    for (const Result* result : series.results()) {
      if (point.selects_anywhere(*result->row))
        return {result->row->ok() ? Kind::other_team : Kind::not_ok, result->row};
    }
  }
  return {};
}

/// Names what was run in its place, if that differs only in its parameters.
Shortfall absence(const Part& part, const std::map<Part, ByLaunch>& found,
                  const std::set<Part>& parts) {
  for (const auto& [other, launches] : found) {
    if (!parts.contains(other) && other.bytes == part.bytes && other.method == part.method &&
        other.params != part.params) {
      return {Kind::other_settings, launches.begin()->second.front()->row};
    }
  }
  return {};
}

}  // namespace

Results selected(const Site& site, const SpecPoint& point) {
  Results found;
  for (const results::Series& series : site.series) {
    if (series.key.benchmark != point.benchmark) continue;
    for (const Result* result : series.results()) {
      if (point.selects(*result->row)) found.push_back(result);
    }
  }
  return found;
}

std::set<Part> parts_of(const SpecPoint& point, std::span<const Site> sites,
                        const results::Catalogue& catalogue) {
  const bool with_ranks = std::ranges::any_of(
      sites, [&](const Site& site) { return sweeps_ranks(selected(site, point), catalogue); });
  std::set<Part> parts;
  for (const Site& site : sites) {
    for (const Result* result : selected(site, point))
      parts.insert(part_of(*result->row, catalogue, with_ranks));
  }
  return parts;
}

Showing showing_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                   const std::set<Part>& parts, const Metric& metric) {
  if (parts.empty()) return {{}, absence_of(point, site)};
  std::map<Part, ByLaunch> found;
  for (const Result* result : selected(site, point)) {
    found[part_of(*result->row, dataset.catalogue(), parts.begin()->ranks > 0)][result->launch]
        .push_back(result);
  }
  if (found.empty() && (point.ranks || point.nodes)) return {{}, absence_of(point, site)};
  const auto cost = [&](const Result* result) { return metric.cost(*result->row); };
  Showing showing;
  for (const Part& part : parts) {
    const auto own = found.find(part);
    std::optional<Shortfall> gap =
        own == found.end()
            ? absence(part, found, parts)
            : shortfall_in(own->second, dataset, site, metric, point.ranks || point.nodes);
    if (gap && parts.size() > 1) gap->part = part;
    if (gap) return {{}, gap};
    for (const auto& [launch, results] : own->second)
      showing.parts[part].push_back(std::ranges::max(results, {}, cost));
  }
  return showing;
}

}  // namespace mpibench::analysis
