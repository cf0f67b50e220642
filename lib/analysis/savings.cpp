#include "analysis/savings.hpp"

#include <algorithm>
#include <set>

#include "results/warnings.hpp"

namespace mpibench::analysis {
namespace {

using ContestsByName = std::multimap<std::string, const Contest*>;

/// How far a series is from what was recorded: 0 for the same ranks and keys.
int unlikeness(const Contest& contest, const profile::SizeClass& recorded) {
  return (contest.series.params.text() == recorded.params ? 0 : 2) +
         (contest.series.ranks == recorded.ranks ? 0 : 1);
}

const Contest* contest_for(const profile::SizeClass& recorded, const std::string& experiment,
                           const ContestsByName& contests) {
  const Contest* best = nullptr;
  for (auto [at, end] = contests.equal_range(recorded.benchmark); at != end; ++at) {
    if (at->second->series.experiment != experiment) continue;
    if (best == nullptr || unlikeness(*at->second, recorded) < unlikeness(*best, recorded))
      best = at->second;
  }
  return best;
}

struct Prospect {
  double seconds = 0, least_seconds = 0;
  /// The time of the points at which it was measured, and of those at which it is clearly faster.
  double known = 0, clear = 0;
  std::string idiom;
};

void note_doubts(Saving& saving, const Contest& contest) {
  saving.broken.insert(contest.invalid.begin(), contest.invalid.end());
  for (const auto& [method, failure] : contest.failed) saving.broken.insert(method);
  if (contest.disturbed) saving.warnings.emplace(results::warnings::disturbed.code);
  for (const RowRefs& run : contest.runs) {
    for (const results::Row* row : run) saving.warnings.merge(cautions_of(*row));
  }
}

Saving saving_for(const profile::Pattern& pattern, const ContestsByName& contests) {
  Saving saving{&pattern};
  std::map<std::string, Prospect> prospects;
  std::set<const Contest*> seen;
  std::string idiom_now;
  for (const profile::SizeClass& recorded : pattern.points) {
    const Contest* contest = contest_for(recorded, pattern.experiment, contests);
    if (contest == nullptr) continue;
    saving.is_unlike |= unlikeness(*contest, recorded) > 0;
    if (seen.insert(contest).second) note_doubts(saving, *contest);
    const auto point = std::ranges::find(contest->points, recorded.bytes, &Point::bytes);
    if (point == contest->points.end() || !point->has(pattern.method)) continue;
    if (measured_at(*point, contest->drop_in).size() < 2) continue;
    saving.measured_seconds += recorded.seconds;
    idiom_now = contest->idiom_of(pattern.method);

    // The program's time includes waiting for late ranks, which no method saves. So count the
    // benchmark's time, but never more than the program spent.
    const double spent = std::min(recorded.longest_seconds,
                                  recorded.operations * time_at(*point, pattern.method) * 1e-6);
    for (const std::string& method : measured_at(*point, contest->drop_in)) {
      const stats::Estimate ratio = ratio_at(*point, method, pattern.method);
      Prospect& prospect = prospects[method];
      prospect.seconds += spent * (1 - ratio.value);
      prospect.least_seconds += spent * (1 - ratio.high);
      prospect.known += recorded.seconds;
      prospect.clear += clearly_slower(*point, pattern.method, method) ? spent : 0;
      prospect.idiom = contest->idiom_of(method);
    }
  }
  for (const auto& [method, prospect] : prospects) {
    const bool is_sure = prospect.clear > 0 && prospect.least_seconds > 0 &&
                         prospect.known >= 0.9 * saving.measured_seconds;
    if (!is_sure || prospect.seconds <= saving.seconds || saving.broken.contains(method)) continue;
    saving.method = method;
    saving.seconds = prospect.seconds;
    saving.least_seconds = prospect.least_seconds;
    saving.idiom = prospect.idiom != idiom_now ? prospect.idiom : "";
    saving.idiom_now = prospect.idiom != idiom_now ? idiom_now : "";
  }
  return saving;
}

}  // namespace

std::vector<Savings> savings_for(const profile::ProgramProfile& profile, const Dataset& dataset) {
  const std::vector<Contest> contests = contests_of(dataset);
  std::map<SiteKey, ContestsByName> sites;
  for (const Contest& contest : contests)
    sites[contest.site].emplace(contest.series.benchmark, &contest);

  std::vector<Savings> found;
  for (const auto& [site, named] : sites) {
    Savings savings{site};
    bool has_any = false;
    for (const profile::Pattern& pattern : profile.patterns) {
      if (std::ranges::all_of(pattern.points, &std::string::empty, &profile::SizeClass::benchmark))
        continue;
      const Saving& saving = savings.all.emplace_back(saving_for(pattern, named));
      savings.measured_seconds += saving.measured_seconds;
      if (saving.seconds >= worthwhile_share * profile.seconds) ++savings.worthwhile;
      has_any |=
          std::ranges::any_of(pattern.points, [&own = named](const profile::SizeClass& point) {
            return own.contains(point.benchmark);
          });
    }
    std::ranges::stable_sort(savings.all, std::greater(), &Saving::seconds);
    if (has_any) found.push_back(std::move(savings));
  }
  return found;
}

}  // namespace mpibench::analysis
