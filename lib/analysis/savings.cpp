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

/// Null unless it has a time for the program's own method.
const Point* point_for(const profile::SizeClass& recorded, const profile::Pattern& pattern,
                       const Contest* contest) {
  if (contest == nullptr) return nullptr;
  const auto point = std::ranges::find(contest->points, recorded.bytes, &Point::bytes);
  return point != contest->points.end() && point->has(pattern.method) ? &*point : nullptr;
}

double set_up_seconds(const Point& point, const std::string& method) {
  std::vector<double> times;
  for (const Result& result : point.timings(method))
    times.push_back(result.row->setup_us.value_or(0));
  return 1e-6 * stats::median(times);
}

/// What one other method would save, over the points of a pattern.
struct Prospect {
  /// In the calls alone: at the estimate, and at the worst and the best end of every interval.
  double seconds = 0, least_seconds = 0, most_seconds = 0;
  double set_up_seconds = 0, delay_seconds = 0;
  /// The time of the points at which it was measured, and of those at which it is clearly faster.
  double known = 0, clear = 0;
  std::string idiom;

  double charges() const { return set_up_seconds + delay_seconds; }
};

void add_prospects(const profile::SizeClass& recorded, const std::string& own,
                   const Contest& contest, const Point& point,
                   std::map<std::string, Prospect>& prospects) {
  // The program's time includes waiting for late ranks, which no method saves. So count the
  // benchmark's time, but never more than the program spent.
  const double spent =
      std::min(recorded.longest_seconds, recorded.operations * time_at(point, own) * 1e-6);
  for (const std::string& method : measured_at(point, contest.drop_in)) {
    if (method == own) continue;
    const stats::Estimate ratio = ratio_at(point, method, own);
    Prospect& prospect = prospects[method];
    prospect.seconds += spent * (1 - ratio.value);
    prospect.least_seconds += spent * (1 - ratio.high);
    prospect.most_seconds += spent * (1 - ratio.low);
    prospect.known += recorded.seconds;
    prospect.clear += clearly_slower(point, own, method) ? spent : 0;
    prospect.idiom = contest.idiom_of(method);
    prospect.set_up_seconds +=
        recorded.set_ups *
        std::max(set_up_seconds(point, method) - set_up_seconds(point, own), 0.0);
    // Another idiom sends all at once, so nothing leaves until the last part has been computed.
    if (prospect.idiom != contest.idiom_of(own)) prospect.delay_seconds += recorded.delay_seconds;
  }
}

void note_doubts(Saving& saving, const Contest& contest) {
  saving.broken.insert(contest.invalid.begin(), contest.invalid.end());
  for (const auto& [method, failure] : contest.failed) saving.broken.insert(method);
  if (contest.disturbed) saving.warnings.emplace(results::warnings::disturbed.code);
  for (const RowRefs& run : contest.runs) {
    for (const results::Row* row : run) saving.warnings.merge(cautions_of(*row));
  }
}

/// `notable` is the least time that is worth a change.
void choose_method(Saving& saving, const std::map<std::string, Prospect>& prospects,
                   double notable) {
  double most_outweighed = notable;
  for (const auto& [method, prospect] : prospects) {
    if (saving.broken.contains(method)) continue;
    saving.tried.insert(method);
    const double seconds = prospect.seconds - prospect.charges(),
                 most = prospect.most_seconds - prospect.charges();
    const bool is_quicker = prospect.clear > 0 && prospect.least_seconds > 0 &&
                            prospect.known >= 0.9 * saving.measured.seconds;
    if (is_quicker && prospect.least_seconds > prospect.charges()) {
      if (seconds <= saving.seconds) continue;
      saving.method = method;
      saving.seconds = seconds;
      saving.least_seconds = prospect.least_seconds - prospect.charges();
    } else if (is_quicker && seconds < notable && prospect.seconds > most_outweighed) {
      most_outweighed = prospect.seconds;
      saving.outweighed = method;
      saving.by_delay = prospect.delay_seconds > prospect.set_up_seconds;
    } else if (most > std::max(5 * notable, saving.doubtful_seconds)) {
      saving.doubtful = method;
      saving.doubtful_seconds = most;
    }
  }
}

Saving saving_for(const profile::Pattern& pattern, const ContestsByName& contests, double notable) {
  /// A program's calls meet colder caches. One that is slower than this does something else.
  constexpr double most_times_slower = 4, slack_seconds = 2e-6;
  Saving saving{&pattern};
  std::map<std::string, Prospect> prospects;
  std::set<const Contest*> seen;
  std::string idiom_now;
  for (const profile::SizeClass& recorded : pattern.points) {
    const Contest* contest = contest_for(recorded, pattern.experiment, contests);
    if (contest == nullptr) continue;
    saving.is_unlike |= unlikeness(*contest, recorded) > 0;
    if (seen.insert(contest).second) note_doubts(saving, *contest);
    const Point* point = point_for(recorded, pattern, contest);
    if (point == nullptr || measured_at(*point, contest->drop_in).size() < 2) continue;
    const bool is_too_quick =
        recorded.quickest_seconds >
        most_times_slower * 1e-6 * time_at(*point, pattern.method) + slack_seconds;
    saving.is_stand_in |= recorded.is_stand_in;
    saving.is_too_quick |= is_too_quick;
    if (recorded.is_stand_in || is_too_quick) continue;
    saving.measured.add(recorded);
    idiom_now = contest->idiom_of(pattern.method);
    add_prospects(recorded, pattern.method, *contest, *point, prospects);
  }
  choose_method(saving, prospects, notable);
  if (!saving.method.empty() && prospects[saving.method].idiom != idiom_now) {
    saving.idiom = prospects[saving.method].idiom;
    saving.idiom_now = idiom_now;
  }
  return saving;
}

/// One change of a function serves all its callers, so their savings count together.
void mark_worthwhile(Savings& savings, double notable) {
  const auto change_of = [](const Saving& saving) {
    const profile::Pattern& pattern = *saving.pattern;
    return std::array{pattern.place.empty() ? pattern.name : pattern.place, pattern.experiment,
                      saving.method};
  };
  std::map<std::array<std::string, 3>, double> sums;
  for (const Saving& saving : savings.all) sums[change_of(saving)] += saving.seconds;
  for (Saving& saving : savings.all) {
    saving.is_worthwhile = sums[change_of(saving)] >= notable && saving.seconds >= notable / 10;
    savings.worthwhile += saving.is_worthwhile ? 1 : 0;
  }
  std::ranges::stable_sort(savings.all, std::greater(), [](const Saving& saving) {
    return saving.is_worthwhile ? saving.seconds : 0;
  });
}

/// Launches differ by far more than the interval of one says.
stats::Estimate time_across_launches(std::span<const Result> timings) {
  constexpr double between_launches = 1.15;
  std::vector<stats::Estimate> times;
  for (const Result& result : timings) times.push_back(time_of(*result.row));
  const stats::Estimate time = across_launches(times);
  if (times.size() >= 3) return time;
  return {time.value, time.low / between_launches, time.high * between_launches};
}

void add_times_of_calls(const profile::ProgramProfile& profile,
                        const std::map<SiteKey, ContestsByName>& sites,
                        std::vector<Savings>& found) {
  for (const profile::Pattern& pattern : profile.patterns) {
    for (const profile::SizeClass& recorded : pattern.points) {
      std::vector<const Point*> points;
      points.reserve(found.size());
      for (const Savings& savings : found)
        points.push_back(point_for(
            recorded, pattern, contest_for(recorded, pattern.experiment, sites.at(savings.site))));
      if (recorded.is_stand_in || std::ranges::count(points, nullptr) > 0) continue;
      for (size_t i = 0; i < found.size(); ++i) {
        const stats::Estimate time = time_across_launches(points[i]->timings(pattern.method));
        const double factor = 1e-6 * recorded.operations;
        stats::Estimate& sum = found[i].calls_seconds;
        sum = {sum.value + factor * time.value, sum.low + factor * time.low,
               sum.high + factor * time.high};
      }
    }
  }
}

}  // namespace

std::vector<Savings> savings_for(const profile::ProgramProfile& profile, const Dataset& dataset) {
  const std::vector<Contest> contests = contests_of(dataset);
  std::map<SiteKey, ContestsByName> sites;
  for (const Contest& contest : contests)
    sites[contest.site].emplace(contest.series.benchmark, &contest);
  const double notable = worthwhile_share * profile.seconds;
  std::vector<Savings> found;
  for (const auto& [site, named] : sites) {
    Savings savings{site};
    for (const profile::Pattern& pattern : profile.patterns) {
      if (std::ranges::all_of(pattern.points, &std::string::empty, &profile::SizeClass::benchmark))
        continue;
      savings.measured.add(savings.all.emplace_back(saving_for(pattern, named, notable)).measured);
      for (const profile::SizeClass& point : pattern.points) {
        for (auto [at, end] = named.equal_range(point.benchmark); at != end; ++at)
          savings.launches = std::max(savings.launches, at->second->attempts);
      }
    }
    mark_worthwhile(savings, notable);
    if (savings.launches > 0) found.push_back(std::move(savings));
  }
  add_times_of_calls(profile, sites, found);
  return found;
}

}  // namespace mpibench::analysis
