#include "analysis/score/score.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/score/audit.hpp"
#include "analysis/score/evidence.hpp"
#include "analysis/score/flags.hpp"
#include "analysis/score/limits.hpp"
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

template <class Convert>
Mean converted(const Shift& shift, Convert convert) {
  const double value = convert(shift.value);
  if (shift.degrees_of_freedom == 0) return {value, {}};
  const stats::Estimate interval = shift.interval();
  const auto [low, high] = std::minmax({convert(interval.low), convert(interval.high)});
  return {value, stats::Estimate{value, low, high}};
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

Entry entry_of(const Dataset& dataset, const Site& site, const Spec& spec,
               const std::vector<std::set<Part>>& parts) {
  double weights = 0;
  for (const SpecPoint& point : spec.points) weights += point.weight;
  Entry entry;
  entry.system.name = site.name;
  entry.system.site = site.key;
  for (const std::uint32_t launch : site.launches)
    entry.system.launches.push_back(dataset.launches()[launch]);
  CostSum total;
  for (size_t i = 0; i < spec.points.size(); ++i) {
    const SpecPoint& point = spec.points[i];
    std::ranges::move(judge_limits(dataset, site, point, parts[i]),
                      std::back_inserter(entry.system.limits));
    if (point.weight == 0) continue;
    const Showing showing = showing_of(dataset, site, point, parts[i], *point.metric);
    PointScore result{point.name, point.weight / weights, point.metric, {}, {}, showing.gap};
    std::optional<Shift> cost;
    if (!showing.gap) {
      CostSum own;
      own.add(showing, *point.metric, 1);
      total.add(showing, *point.metric, result.weight);
      cost = own.total();
      result.figure = converted(*cost, [&](double x) { return point.metric->figure(x); });
    }
    entry.costs.push_back(cost);
    entry.system.points.push_back(result);
  }
  if (weights > 0 && std::ranges::all_of(entry.costs, &std::optional<Shift>::has_value)) {
    entry.total = total.total();
  }
  return entry;
}

/// Figures that are not to be believed decide nothing.
void disqualify(Entry& entry) {
  entry.system.limits.clear();
  entry.total.reset();
  std::ranges::fill(entry.costs, std::nullopt);
}

/// Where tools are mixed, a collective operation's time is the mean over its ranks, which all have.
Spec for_mixed_tools(Spec spec, const std::vector<Site>& sites,
                     const results::Catalogue& catalogue) {
  const Metric *slowest = &metrics[0], *rank_mean = &metrics[1];
  for (SpecPoint& point : spec.points) {
    std::set<std::string> tools;
    bool is_collective = true;
    for (const Site& site : sites) {
      for (const Result* result : selected(site, point)) {
        tools.insert(result->row->tool);
        is_collective &= catalogue.of(result->row->experiment).is_osu_collective();
      }
    }
    if (tools.size() < 2 || !is_collective) continue;
    if (point.metric == slowest) point.metric = rank_mean;
    for (Limit& limit : point.limits) {
      if (limit.metric == slowest) limit.judged_by = rank_mean;
    }
  }
  return spec;
}

std::optional<size_t> find_reference(const Spec& spec, const std::vector<Site>& sites) {
  if (spec.reference.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const Site& site : sites) {
    if (site.name == spec.reference || site.key.label() == spec.reference) {
      return names.size();
    }
    names.push_back(site.name);
  }
  Value(false, "reference", spec.reference_place)
      .fail(unknown_name("system", spec.reference, names));
}

void score_against(Entry& entry, const Entry& reference) {
  const auto speedup = [&](const std::optional<Shift>& own, const std::optional<Shift>& other) {
    if (!own || !other) return std::optional<Mean>();
    return std::optional(&entry == &reference ? Mean{1, {}}
                                              : exponential(difference(*other, *own)));
  };
  for (size_t i = 0; i < entry.costs.size(); ++i) {
    entry.system.points[i].speedup = speedup(entry.costs[i], reference.costs[i]);
  }
  entry.system.score = speedup(entry.total, reference.total);
}

/// Sorts and ranks. The 5% chance of a false lead is shared among all pairs of systems.
std::optional<bool> rank(std::vector<Entry>& entries) {
  const auto cost = [](const Entry& entry) { return entry.total.value_or(Shift{HUGE_VAL}); };
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) { return cost(entry).value; });
  const auto scored = std::ranges::count_if(entries, [](const Entry& e) { return !!e.total; });
  const double confidence =
      1 - 0.05 / std::max(1.0, static_cast<double>(scored * (scored - 1)) / 2);
  bool decided = true;
  for (std::int64_t i = 0; i < scored; ++i) {
    SystemScore& system = entries[i].system;
    system.rank = i + 1;
    system.clear_lead = true;
    for (std::int64_t below = i + 1; below < scored; ++below) {
      const Shift lead = difference(cost(entries[below]), cost(entries[i]));
      system.clear_lead &= lead.degrees_of_freedom > 0 && lead.interval(confidence).low > 0;
    }
    decided &= system.clear_lead && !system.blocked();
  }
  return scored > 1 ? std::optional(decided) : std::nullopt;
}

}  // namespace

std::int64_t SystemScore::count(Ruling ruling) const {
  return std::ranges::count(limits, ruling, &LimitResult::ruling);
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
  const auto candidates = std::ranges::count(systems, false, &SystemScore::is_reference);
  bool undecided = false;
  for (const SystemScore& system : systems) {
    if (system.is_reference && candidates > 0) continue;
    const bool lacks_score = !system.points.empty() && !system.score;
    if (system.count(Ruling::fail) > 0 || lacks_score) return ExitCode::gate_failed;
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
  const std::vector<std::vector<Flag>> copies = remove_copies(dataset, sites);
  const Spec spec = for_mixed_tools(written, sites, dataset.catalogue());
  const std::optional<size_t> reference = find_reference(spec, sites);

  // Each system must have the parts that the reference ran, or failing that, that any system ran.
  std::vector<std::set<Part>> parts;
  for (const SpecPoint& point : spec.points) {
    parts.emplace_back();
    if (reference)
      parts.back() = parts_of(point, std::span(sites).subspan(*reference, 1), dataset.catalogue());
    if (parts.back().empty()) parts.back() = parts_of(point, sites, dataset.catalogue());
  }

  std::vector<Entry> entries;
  for (size_t i = 0; i < sites.size(); ++i) {
    Entry& entry = entries.emplace_back(entry_of(dataset, sites[i], spec, parts));
    std::vector<Flag>& flags = entry.system.flags = audit(dataset, sites[i]);
    flags.insert(flags.end(), copies[i].begin(), copies[i].end());
    std::ranges::move(flags_of(dataset, sites[i], sites[reference.value_or(0)], spec),
                      std::back_inserter(flags));
    if (entry.system.has(Flag::Kind::contradicts)) disqualify(entry);
  }
  if (reference) {
    Entry& standard = entries[*reference];
    standard.system.is_reference = true;

    for (Entry& entry : entries) score_against(entry, standard);
  }
  Scores scores;
  scores.decided = rank(entries);
  for (Entry& entry : entries) scores.systems.push_back(std::move(entry.system));
  return scores;
}

}  // namespace mpibench::analysis
