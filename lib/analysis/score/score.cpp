#include "analysis/score/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/score/audit.hpp"
#include "analysis/score/contenders.hpp"
#include "analysis/score/evidence.hpp"
#include "analysis/score/flags.hpp"
#include "analysis/score/limits.hpp"
#include "analysis/score/tools.hpp"
#include "stats/welch.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {
namespace {

using stats::Shift;

/// A weighted sum of costs. It is formed within each launch before it is averaged, since a slow
/// launch is slow at many points at once.
class CostSum {
 public:
  void add(const Showing& showing, const Metric& metric, double weight) {
    for (const auto& [part, rows] : showing.parts) {
      std::vector<std::int64_t> launches;
      for (const Result* result : rows) launches.push_back(result->launch);
      std::vector<double>& sums = sums_[launches];
      sums.resize(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) {
        sums[i] += metric.cost(*rows[i]->row) * weight / static_cast<double>(showing.parts.size());
      }
    }
  }

  Shift total() const {
    std::vector<Shift> terms;
    terms.reserve(sums_.size());
    for (const auto& [launches, sums] : sums_) terms.push_back(stats::mean_with_error(sums));
    return stats::independent_sum(terms);
  }

 private:
  /// Points from different scenario files have different launches.
  std::map<std::vector<std::int64_t>, std::vector<double>> sums_;
};

Shift difference(const Shift& a, const Shift& b) {
  return stats::independent_sum(std::array{a, -b});
}

Mean exponential(const Shift& shift) {
  return converted(shift, [](double x) { return std::exp(x); });
}

/// A system's findings, with the costs behind them.
struct Entry {
  SystemScore system;
  /// One for each of `system.points`.
  std::vector<std::optional<Shift>> costs;
  std::optional<Shift> total;
};

std::set<JobSize> jobs_in(const Showing& showing) {
  std::set<JobSize> jobs;
  for (const auto& [part, results] : showing.parts) {
    for (const Result* result : results) jobs.insert({result->row->nodes, result->row->ranks});
  }
  return jobs;
}

Entry entry_of(const Dataset& dataset, const Site& site, const Spec& spec,
               const std::vector<Parts>& parts) {
  double weights = 0;
  for (const SpecPoint& point : spec.points)
    weights += point.disagreement.empty() ? point.weight : 0;
  Entry entry;
  SystemScore& system = entry.system;
  system.name = site.name;
  system.site = site.key;
  for (const std::uint32_t launch : site.launches)
    system.launches.push_back(dataset.launches()[launch]);
  CostSum total;
  for (size_t i = 0; i < spec.points.size(); ++i) {
    const SpecPoint& point = spec.points[i];
    std::ranges::move(judge_limits(dataset, site, point, parts[i]),
                      std::back_inserter(system.limits));
    if (Strays strays = strays_of(dataset, site, point, parts[i]); !strays.launches.empty())
      system.strays.push_back(std::move(strays));
    if (point.weight == 0) continue;
    const Showing showing = showing_of(dataset, site, point, parts[i], *point.metric);
    PointScore& result =
        system.points.emplace_back(PointScore{.point = point.name,
                                              .metric = point.metric,
                                              .gap = showing.gap,
                                              .jobs = jobs_in(showing),
                                              .spans_jobs = parts[i].spans_jobs(),
                                              .left_out = !point.disagreement.empty()});
    result.weight = result.left_out ? 0 : point.weight / weights;
    std::optional<Shift>& cost = entry.costs.emplace_back();
    if (showing.gap) continue;
    CostSum own;
    own.add(showing, *point.metric, 1);
    const Shift own_cost = own.total();
    result.figure = converted(own_cost, [&](double x) { return point.metric->figure(x); });
    if (result.left_out) continue;
    total.add(showing, *point.metric, result.weight);
    cost = own_cost;
  }
  if (weights > 0 && !system.has_gap()) entry.total = total.total();
  return entry;
}

/// Figures that are not to be believed decide nothing.
void disqualify(Entry& entry) {
  entry.system.limits.clear();
  entry.system.strays.clear();
  entry.total.reset();
  std::ranges::fill(entry.costs, std::nullopt);
}

/// Nodes that are not recorded are taken to be alike.
bool are_alike(const std::set<JobSize>& a, const std::set<JobSize>& b) {
  return std::ranges::equal(a, b, [](const JobSize& x, const JobSize& y) {
    return x.ranks == y.ranks && (x.nodes == y.nodes || x.nodes == 0 || y.nodes == 0);
  });
}

void score_against(Entry& entry, const Entry& reference) {
  const auto speedup = [&](const std::optional<Shift>& own, const std::optional<Shift>& other) {
    if (!own || !other) return std::optional<Mean>();
    return std::optional(&entry == &reference ? Mean{1, {}}
                                              : exponential(difference(*other, *own)));
  };
  for (size_t i = 0; i < entry.costs.size(); ++i) {
    PointScore& point = entry.system.points[i];
    point.speedup = speedup(entry.costs[i], reference.costs[i]);
    const std::set<JobSize>& usual = reference.system.points[i].jobs;
    if (point.speedup && !are_alike(point.jobs, usual)) point.unlike_jobs = usual;
  }
  entry.system.score = speedup(entry.total, reference.total);
}

using Ranked = std::vector<std::pair<Shift, SystemScore*>>;

/// Sorts by cost, and says whether the order is decided. The 5% chance of a false lead is shared
/// among all pairs of systems.
std::optional<bool> rank(Ranked& ranked, std::optional<Placing> SystemScore::*placing) {
  std::ranges::stable_sort(ranked, {}, [](const auto& it) { return it.first.value; });
  const std::int64_t count = std::ssize(ranked);
  const double confidence = 1 - 0.05 / std::max(1.0, static_cast<double>(count * (count - 1)) / 2);
  bool decided = true;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto& [cost, system] = ranked[i];
    Placing& own = (system->*placing).emplace(Placing{i + 1, true});
    for (std::int64_t below = i + 1; below < count && own.clear_lead; ++below) {
      const Shift lead = difference(ranked[below].first, cost);
      own.clear_lead = lead.degrees_of_freedom > 0 && lead.interval(confidence).low > 0;
    }
    decided &= own.clear_lead && !system->blocked();
  }
  return count > 1 ? std::optional(decided) : std::nullopt;
}

void rank_all(std::vector<Entry>& entries, Scores& scores) {
  Ranked by_speed, by_money;
  for (Entry& entry : entries) {
    if (!entry.total) continue;
    by_speed.emplace_back(*entry.total, &entry.system);
    if (!entry.system.cost) continue;
    by_money.push_back(by_speed.back());
    by_money.back().first.value += std::log(*entry.system.cost);
  }
  scores.decided = rank(by_speed, &SystemScore::placing);
  scores.money_decided = rank(by_money, &SystemScore::money_placing);
  for (const auto& [cost, system] : by_money) {
    const auto& [least, best] = by_money.front();
    system->for_the_money = system == best ? Mean{1, {}} : exponential(difference(least, cost));
  }
}

/// Returns the names that are no system's. A spec may well be used with only some of the bids.
std::vector<std::string> add_costs(const Spec& spec, const std::vector<Site>& sites,
                                   std::vector<Entry>& entries) {
  std::map<std::string, std::string> system_of;
  for (size_t i = 0; i < sites.size(); ++i) {
    const auto* cost = cost_of(sites[i], spec);
    if (cost == nullptr) continue;
    const std::string& system = sites[i].key.system;
    if (const std::string& other = system_of.try_emplace(cost->first, system).first->second;
        other != system) {
      throw InputError(printable(
          fmt::format("the spec's `cost` can't tell the systems '{}' and '{}' apart; rename one",
                      other, system)));
    }
    entries[i].system.cost = cost->second;
  }
  std::vector<std::string> unused;
  for (const auto& [name, cost] : spec.costs) {
    if (!system_of.contains(name)) unused.push_back(name);
  }
  return unused;
}

}  // namespace

std::int64_t SystemScore::count(Ruling ruling) const {
  return std::ranges::count(limits, ruling, &LimitResult::ruling);
}

bool SystemScore::has_gap() const {
  return std::ranges::any_of(points, [](const PointScore& it) { return it.gap && !it.left_out; });
}

bool SystemScore::blocked() const { return std::ranges::any_of(flags, &Flag::blocking); }

bool SystemScore::has(Flag::Kind kind) const {
  return std::ranges::count(flags, kind, &Flag::kind) > 0;
}

ExitCode Scores::exit_code() const {
  const auto is_false = [](const SystemScore& system) {
    return system.has(Flag::Kind::contradicts);
  };
  if (std::ranges::any_of(systems, is_false)) return ExitCode::undecided;
  const auto reference = std::ranges::find(systems, true, &SystemScore::is_reference);
  const auto is_candidate = [&](const SystemScore& system) {
    return reference == systems.end() || system.site.system != reference->site.system ||
           system.site.library != reference->site.library;
  };
  const auto candidates = std::ranges::count_if(systems, is_candidate);
  bool undecided = false;
  for (const SystemScore& system : systems) {
    if (!is_candidate(system) && candidates > 0) continue;
    if (system.count(Ruling::fail) > 0 || system.has_gap()) return ExitCode::gate_failed;
    // Without limits, the ranking is all that there is to decide.
    const bool order_matters = candidates > 1 || system.limits.empty();
    undecided |= system.count(Ruling::too_close) > 0 || system.blocked() ||
                 (order_matters && !decided.value_or(!system.limits.empty()));
  }
  return undecided ? ExitCode::undecided : ExitCode::ok;
}

Scores score(const Spec& written, const Dataset& dataset) {
  std::vector<Site> sites = dataset.sites(Dataset::By::systems);
  if (sites.empty()) throw InputError("the results have no rows");
  const std::map<SiteKey, Flag> copies = remove_copies(dataset, sites);
  sites = split_by_setting(std::move(sites), dataset, written);
  const Spec spec = for_mixed_tools(written, sites, dataset.catalogue());
  const std::optional<size_t> reference = find_reference(spec, sites);
  const Site& standard = sites[reference.value_or(0)];

  std::vector<Parts> parts;
  parts.reserve(spec.points.size());
  for (const SpecPoint& point : spec.points)
    parts.push_back(parts_of(point, sites, reference ? &standard : nullptr, dataset.catalogue()));

  std::vector<Entry> entries;
  for (const Site& site : sites) {
    Entry& entry = entries.emplace_back(entry_of(dataset, site, spec, parts));
    std::vector<Flag>& flags = entry.system.flags = audit(dataset, site);
    if (const auto copy = copies.find({site.key.system, site.key.library}); copy != copies.end())
      flags.push_back(copy->second);
    std::ranges::move(flags_of(dataset, site, standard, spec, parts), std::back_inserter(flags));
    if (entry.system.has(Flag::Kind::contradicts)) disqualify(entry);
  }
  if (reference) {
    entries[*reference].system.is_reference = true;
    for (Entry& entry : entries) score_against(entry, entries[*reference]);
  }
  Scores scores;
  scores.unused_costs = add_costs(spec, sites, entries);
  rank_all(entries, scores);

  std::vector<Site> believed;
  for (size_t i = 0; i < sites.size(); ++i) {
    if (!entries[i].system.has(Flag::Kind::contradicts)) believed.push_back(std::move(sites[i]));
    scores.systems.push_back(std::move(entries[i].system));
  }
  scores.scalings = scalings_of(spec, believed, dataset.catalogue());
  std::ranges::stable_sort(scores.systems, {}, [](const SystemScore& system) {
    return system.placing ? system.placing->rank : Value::no_limit;
  });
  return scores;
}

}  // namespace mpibench::analysis
