#include "analysis/score/limits.hpp"

#include <algorithm>
#include <cmath>

#include "stats/welch.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;

/// Few launches say little of how launches differ, but vouch for a limit that is this far away.
constexpr double safe_margin = 2;

/// How far a launch's cost may be off. Other tools print no interval.
double doubt_of(const Row& row) {
  return row.ci_low_us && row.ci_high_us ? std::log1p(time_of(row).relative_width()) : 0;
}

/// Whether the launches that meet a limit show that the system does, and were not just lucky.
bool vouch_for(std::vector<const Result*> launches, const Limit& limit, const SpecPoint& point) {
  const Metric& metric = limit.column();
  const double bound = metric.cost(limit.bound);
  std::erase_if(launches, [&](const Result* it) { return metric.cost(*it->row) > bound; });
  const double margin = launches.size() == 1 && point.launches == 1 ? 0 : std::log(safe_margin);
  const auto is_safe = [&](const Result* it) {
    return metric.cost(*it->row) + doubt_of(*it->row) + margin <= bound;
  };
  return std::ranges::all_of(launches, is_safe) ||
         (launches.size() > 1 &&
          stats::mean_with_error(costs_of(launches, metric)).interval().high <= bound);
}

/// The launches of one job size.
struct Judged {
  Ruling ruling = Ruling::pass;
  std::int64_t launches = 0, misses = 0;
  const Result* worst = nullptr;
};

Judged judge(const ByPart& parts, const Limit& limit, const SpecPoint& point) {
  const Metric& metric = limit.column();
  const double bound = metric.cost(limit.bound);
  std::set<std::uint32_t> all, missed, surely_missed;
  Judged judged;
  for (const auto& [part, launches] : parts) {
    if (!vouch_for(launches, limit, point)) judged.ruling = Ruling::too_close;
    for (const Result* result : launches) {
      const double cost = metric.cost(*result->row);
      all.insert(result->launch);
      if (cost > bound) missed.insert(result->launch);
      if (cost - doubt_of(*result->row) > bound) surely_missed.insert(result->launch);
      if (judged.worst == nullptr || cost > metric.cost(*judged.worst->row)) judged.worst = result;
    }
  }
  judged.launches = std::ssize(all);
  judged.misses = std::ssize(missed);
  const auto tolerated = static_cast<size_t>(point.tolerate * all.size() + 1e-9);
  if (missed.size() > tolerated) judged.ruling = Ruling::too_close;
  if (surely_missed.size() > tolerated) judged.ruling = Ruling::fail;
  return judged;
}

void count_links(const Site& site, const SpecPoint& point, const Limit& limit, LimitResult& into) {
  const Metric& metric = limit.column();
  std::map<std::string, bool> links;
  for (const Result* result : selected(site, point)) {
    if (const std::string hosts = result->row->params.hosts(); !hosts.empty())
      links[hosts] |= metric.cost(*result->row) > metric.cost(limit.bound);
  }
  into.links = std::ssize(links);
  into.missed_links = std::ranges::count_if(links, [](const auto& link) { return link.second; });
}

LimitResult judge_limit(const Dataset& dataset, const Showing& showing, const Limit& limit,
                        const SpecPoint& point) {
  const Metric& metric = limit.column();
  LimitResult result{.point = point.name,
                     .key = std::string(limit.metric->limit_key),
                     .unit = std::string(metric.unit),
                     .bound = limit.bound,
                     .gap = showing.gap,
                     .tolerate = point.tolerate};
  // Good launches of small jobs must not make up for a size at which all miss.
  std::map<JobSize, ByPart> jobs;
  for (const auto& part : showing.parts) jobs[part.first.job].insert(part);
  std::vector<Judged> judged;
  for (const auto& [job, parts] : jobs) {
    judged.push_back(judge(parts, limit, point));
    result.launches += judged.back().launches;
    result.misses += judged.back().misses;
  }
  if (judged.empty()) return result;
  const Judged worst = std::ranges::max(judged, {}, [&](const Judged& it) {
    return std::pair(it.ruling, metric.cost(*it.worst->row));
  });
  result.ruling = worst.ruling;
  LaunchFigure& launch = result.worst.emplace(*worst.worst, metric, dataset);
  for (const auto& [part, launches] : showing.parts) {
    if (std::ranges::count(launches, worst.worst) == 0) continue;
    result.figure = converted(stats::mean_with_error(costs_of(launches, metric)),
                              [&](double cost) { return metric.figure(cost); });
    launch.part = told_apart(part, parts_in(showing.parts));
  }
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

/// The wanted parts, at each job size that the site ran.
Parts at_own_sizes(const Parts& parts, const ByPart& own) {
  if (!parts.spans_jobs() || own.empty()) return parts;
  Parts all{parts.by};
  for (const Part& wanted : parts.wanted) {
    for (const auto& ran : own) {
      Part part = wanted;
      part.job = ran.first.job;
      if (own.contains(part) || part == wanted) all.wanted.insert(part);
    }
  }
  return all.wanted.empty() ? parts : all;
}

}  // namespace

std::vector<LimitResult> judge_limits(const Dataset& dataset, const Site& site,
                                      const SpecPoint& point, const Parts& parts) {
  Parts limited = at_own_sizes(parts, by_part(site, point, parts.by, dataset.catalogue()));
  limited.in_every_job = true;
  std::vector<LimitResult> results;
  for (const Limit& limit : point.limits) {
    const Showing showing = showing_of(dataset, site, point, limited, limit.column());
    results.push_back(judge_limit(dataset, showing, limit, point));
    if (!showing.gap) count_links(site, point, limit, results.back());
  }
  if (point.launches) {
    results.push_back(judge_launches(showing_of(dataset, site, point, parts, *point.metric), point,
                                     *point.launches));
  }
  return results;
}

}  // namespace mpibench::analysis
