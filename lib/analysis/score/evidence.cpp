#include "analysis/score/evidence.hpp"

#include <algorithm>
#include <functional>

#include "analysis/score/unfinished.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using Results = std::vector<const Result*>;
using ByLaunch = std::map<std::uint32_t, Results>;
using Kind = Shortfall::Kind;

using By = Parts::By;

Part part_without_job(const Row& row, const results::Catalogue& catalogue) {
  const results::Declared& declared = catalogue.of(row.experiment);
  const results::Params params = row.params.without_hosts();
  const Value values = declared.values(params);
  results::Pairs kept = params.pairs();
  std::erase_if(kept,
                [&](const auto& it) { return declared.key(it.first).only_picks_ranks(values); });
  return {results::format_pairs(kept), row.bytes, row.method};
}

std::string job_of(const results::Launch& launch) { return launch.settings.at("world_ranks"); }

/// Every launch of a scenario that has the part has to have all of it.
std::optional<Shortfall> shortfall_in(const ByLaunch& launches, const Dataset& dataset,
                                      const Site& site, const Metric& metric, bool names_team) {
  std::set<std::string> hashes, jobs;
  size_t most = 0;
  for (const auto& [launch, results] : launches) {
    for (const Result* result : results) {
      if (!result->row->ok()) {
        return Shortfall{.kind = Kind::not_ok,
                         .row = result->row,
                         .files = {LaunchFigure(*result, metric, dataset).file}};
      }
      if (!metric.is_in(*result->row)) return Shortfall{.kind = Kind::no_metric, .metric = &metric};
    }
    hashes.insert(results.front()->row->scenario_hash);
    jobs.insert(job_of(dataset.launches()[launch]));
    most = std::max(most, results.size());
  }
  const auto is_due = [&](const results::Launch& launch) {
    // Another tool's launches are counted for each test, and are due only if they started it. A job
    // of another size has other teams.
    if (!launch.settings.at("tool").empty() || (names_team && !jobs.contains(job_of(launch))))
      return false;
    return std::ranges::any_of(launch.scenario_hashes,
                               [&](const std::string& hash) { return hashes.contains(hash); });
  };
  Shortfall gap{Kind::missing_in_some};
  for (const std::uint32_t number : site.launches) {
    const auto own = launches.find(number);
    if (own == launches.end() && !is_due(dataset.launches()[number])) continue;
    ++gap.due;
    if (own != launches.end() && own->second.size() == most) continue;
    ++gap.lacking;
    gap.files.insert(dataset.launches()[number].file);
  }
  return gap.lacking > 0 ? std::optional(std::move(gap)) : std::nullopt;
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

/// Names what was run in its place, if that differs only in its parameters or in its job.
Shortfall absence(const Part& part, const ByPart& found, const Parts& parts) {
  for (const auto& [other, results] : found) {
    if (parts.wanted.contains(other) || other.bytes != part.bytes || other.method != part.method)
      continue;
    if (other.params != part.params) return {Kind::other_settings, results.front()->row};
    if (parts.spans_jobs()) return {Kind::other_team, results.front()->row};
  }
  return {};
}

}  // namespace

std::optional<Part> told_apart(Part part, const std::set<Part>& all) {
  if (all.size() < 2) return std::nullopt;
  const auto is_common = [&](auto member) {
    return std::ranges::all_of(all, [&](const Part& it) { return it.*member == part.*member; });
  };
  if (is_common(&Part::params)) part.params.clear();
  if (is_common(&Part::bytes)) part.bytes = Part::any_size;
  if (is_common(&Part::method)) part.method.clear();
  if (is_common(&Part::job)) part.job = {};
  return part;
}

bool stands_for_failed_run(const Row& row) {
  return !row.tool.empty() && row.status == results::Status::failed;
}

Results selected(const Site& site, const SpecPoint& point) {
  // A smaller table must not stand in for one that stopped short of the size.
  SpecPoint at_any_size = point;
  at_any_size.bytes.reset();
  Results found;
  std::map<std::int64_t, std::int64_t> most_ranks;
  for (const results::Series& series : site.series) {
    if (series.key.benchmark != point.benchmark) continue;
    for (const Result* result : series.results()) {
      const Row& row = *result->row;
      if (!at_any_size.selects(row)) continue;
      if (point.bytes.value_or(row.bytes) == row.bytes && !stands_for_failed_run(row))
        found.push_back(result);
      most_ranks[row.world_ranks] = std::max(most_ranks[row.world_ranks], row.ranks);
    }
  }
  std::erase_if(found, [&](const Result* result) {
    const Row& row = *result->row;
    return !row.tool.empty() && row.ranks < std::min(row.world_ranks, most_ranks[row.world_ranks]);
  });
  return found;
}

ByPart by_part(const Site& site, const SpecPoint& point, By by,
               const results::Catalogue& catalogue) {
  ByPart found;
  const Row* last = nullptr;
  Part part;
  for (const Result* result : selected(site, point)) {
    const Row& row = *result->row;
    if (last == nullptr || last->key() != row.key()) part = part_without_job(row, catalogue);
    last = &row;
    part.job = Parts::job_of(row, by);
    found[part].push_back(result);
  }
  return found;
}

std::set<Part> parts_in(const ByPart& found) {
  std::set<Part> parts;
  for (const auto& entry : found) parts.insert(entry.first);
  return parts;
}

By what_varies(const SpecPoint& point, std::span<const Site> sites,
               const results::Catalogue& catalogue) {
  By by = By::nothing;
  for (const Site& site : sites) {
    for (const auto& [part, results] : by_part(site, point, By::nothing, catalogue)) {
      std::map<std::uint32_t, std::int64_t> ranks_in_launch;
      std::set<std::int64_t> ranks, nodes;
      for (const Result* result : results) {
        const Row& row = *result->row;
        // Each of another tool's tests is a job of its own.
        if (row.tool.empty() &&
            ranks_in_launch.try_emplace(result->launch, row.ranks).first->second != row.ranks)
          return By::sweep;
        ranks.insert(row.ranks);
        if (row.nodes > 0) nodes.insert(row.nodes);
      }
      by = std::max(by, nodes.size() > 1 ? By::nodes : ranks.size() > 1 ? By::ranks : By::nothing);
    }
  }
  return by;
}

Parts parts_of(const SpecPoint& point, std::span<const Site> sites, const Site* reference,
               const results::Catalogue& catalogue) {
  Parts parts{what_varies(point, sites, catalogue)};
  std::set<Part> of_any;
  std::map<JobSize, std::set<const Site*>> ran_by;
  std::set<const Site*> ran_any;
  for (const Site& site : sites) {
    for (const auto& [part, results] : by_part(site, point, parts.by, catalogue)) {
      (&site == reference ? parts.wanted : of_any).insert(part);
      ran_by[part.job].insert(&site);
      ran_any.insert(&site);
    }
    // Timing out must not take a job size out of the score.
    if (!parts.spans_jobs() || !ran_any.contains(&site)) continue;
    for (const Result* result : imported_for(site, point))
      ran_by[Parts::job_of(*result->row, parts.by)].insert(&site);
  }
  if (parts.wanted.empty()) parts.wanted = std::move(of_any);
  const auto is_shared = [&](const Part& part) { return ran_by[part.job] == ran_any; };
  if (parts.spans_jobs() && std::ranges::any_of(parts.wanted, is_shared))
    std::erase_if(parts.wanted, std::not_fn(is_shared));
  return parts;
}

Showing showing_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                   const Parts& parts, const Metric& metric) {
  if (auto gap = unfinished_runs(dataset, site, point, parts)) return {{}, std::move(gap)};
  const ByPart found = by_part(site, point, parts.by, dataset.catalogue());
  const bool names_team = point.ranks || point.nodes;
  if (parts.wanted.empty() || (found.empty() && names_team)) return {{}, absence_of(point, site)};
  Showing showing;
  for (const Part& part : parts.wanted) {
    std::optional<Shortfall> gap;
    if (const auto own = found.find(part); own == found.end()) {
      gap = absence(part, found, parts);
    } else {
      ByLaunch launches;
      for (const Result* result : own->second) launches[result->launch].push_back(result);
      gap = shortfall_in(launches, dataset, site, metric, names_team || parts.by != By::nothing);
      showing.parts[part] = worst_of_each_launch(own->second, metric);
    }
    if (gap && !found.empty()) gap->part = told_apart(part, parts.wanted);
    if (gap) return {{}, gap};
  }
  return showing;
}

Results worst_of_each_launch(std::span<const Result* const> results, const Metric& metric) {
  std::map<std::uint32_t, const Result*> worst;
  for (const Result* result : results) {
    if (!result->row->ok() || !metric.is_in(*result->row)) continue;
    const Result*& own = worst[result->launch];
    if (own == nullptr || metric.cost(*result->row) > metric.cost(*own->row)) own = result;
  }
  Results in_order;
  in_order.reserve(worst.size());
  for (const auto& [launch, result] : worst) in_order.push_back(result);
  return in_order;
}

std::vector<double> costs_of(std::span<const Result* const> results, const Metric& metric) {
  std::vector<double> costs;
  costs.reserve(results.size());
  for (const Result* result : results) costs.push_back(metric.cost(*result->row));
  return costs;
}

LaunchFigure::LaunchFigure(const Result& result, const Metric& metric, const Dataset& dataset)
    : row(result.row),
      value(metric.of(*row).value_or(0)),
      file(row->source.empty() ? dataset.launches()[result.launch].file : row->source) {}

}  // namespace mpibench::analysis
