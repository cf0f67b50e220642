#include "analysis/advice/sweeps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/advice/imported.hpp"
#include "analysis/change.hpp"
#include "support/text.hpp"

namespace mpibench::analysis {

namespace {

using results::Pairs;
using results::Row;

/// Two points are measured one after the other, and the machine drifts in between.
constexpr double drift = 1.10;
/// Sizes are rounded to whole elements, which may depend on the key.
constexpr double rounding = 1.10;

/// The number of ranks is a column, but its sweeps are treated like those of a key.
constexpr auto ranks_column = "ranks";

struct Member {
  std::string value;
  const Answer* answer;
};

/// One value's fastest method at one size.
struct Candidate {
  std::string value;
  std::span<const Result> timings;
};

/// The time for each byte, of all that is under way side by side.
stats::Estimate time_per_byte(const Row& row) {
  const stats::Estimate time = time_of(row);
  const double per_operation = row.mb_per_s > 0.0
                                   ? row.mb_per_s.value_or(1) * time.value
                                   : static_cast<double>(std::max<std::int64_t>(row.bytes, 1));
  return {time.value / per_operation, time.low / per_operation, time.high / per_operation};
}

stats::Estimate ratio_of(const Candidate& a, const Candidate& b) {
  if (is_imported(a.timings) && is_imported(b.timings)) {
    const auto per_byte = [](std::span<const Result> timings) {
      const Row& row = *timings.front().row;
      return time_per_byte(row).value / time_of(row).value;
    };
    const double scale = per_byte(a.timings) / per_byte(b.timings);
    const stats::Estimate ratio = quotient(unpaired_time(a.timings), unpaired_time(b.timings));
    return {scale * ratio.value, scale * ratio.low / drift, scale * ratio.high * drift};
  }
  std::vector<stats::Estimate> ratios;
  for (const Result& own : a.timings) {
    const auto other = std::ranges::lower_bound(b.timings, own.launch, {}, &Result::launch);
    if (other == b.timings.end() || other->launch != own.launch) continue;
    const stats::Estimate ratio = quotient(time_per_byte(*own.row), time_per_byte(*other->row));
    const double doubt = same_machine_state(*own.row, *other->row) ? drift : 3;
    ratios.push_back({ratio.value, ratio.low / doubt, ratio.high * doubt});
  }
  return ratios.empty() ? stats::Estimate{1, 0, HUGE_VAL} : across_launches(ratios);
}

KeySweep::Best best_of(std::int64_t bytes, const std::vector<Candidate>& entries) {
  const Candidate *fastest = &entries.front(), *slowest = fastest;
  for (const Candidate& entry : entries) {
    if (ratio_of(entry, *fastest).value < 1) fastest = &entry;
    if (ratio_of(entry, *slowest).value > 1) slowest = &entry;
  }
  KeySweep::Best best{bytes, {fastest->value}};
  for (const Candidate& entry : entries) {
    if (&entry != fastest && ratio_of(entry, *fastest).low <= 1) best.values.push_back(entry.value);
  }
  if (const stats::Estimate gain = ratio_of(*slowest, *fastest); gain.low > 1) {
    best.gain = Gain{fastest->value, slowest->value, gain.value, gain.value};
    best.gain->note_interval(gain);
  }
  best.asked_bytes = fastest->timings.front().row->asked_bytes.value_or(0);
  return best;
}

/// The times that a value is judged by.
std::span<const Result> timings_at(const Point& point, const Contest& contest,
                                   const KeySweep& sweep) {
  const Methods measured =
      measured_at(point, sweep.method.empty() ? contest.drop_in : Methods{sweep.method});
  return measured.empty() ? std::span<const Result>() : point.timings(fastest_at(point, measured));
}

void add_times(KeySweep& sweep, const std::vector<Member>& members) {
  for (const auto& [value, answer] : members) {
    const auto timings = timings_at(answer->contest.points.front(), answer->contest, sweep);
    if (!timings.empty()) sweep.times.push_back({value, median_time(timings)});
  }
}

void add_best_values(KeySweep& sweep, const std::vector<Member>& members) {
  std::map<std::int64_t, std::vector<Candidate>> by_size;
  for (const auto& [value, answer] : members) {
    for (const Point& point : answer->contest.points) {
      const auto timings = timings_at(point, answer->contest, sweep);
      if (timings.empty() || point.tracks.front().refined) continue;
      auto near =
          by_size.lower_bound(std::llround(std::ceil(static_cast<double>(point.bytes) / rounding)));
      const auto fits = [&] {
        return near != by_size.end() &&
               static_cast<double>(near->first) <= static_cast<double>(point.bytes) * rounding;
      };
      if (by_size.contains(point.bytes)) near = by_size.find(point.bytes);
      if (!fits() || near->second.back().value == value)
        near = by_size.try_emplace(point.bytes).first;
      near->second.push_back({value, timings});
    }
  }

  for (const auto& [bytes, entries] : by_size) {
    if (entries.size() > 1) sweep.best.push_back(best_of(bytes, entries));
  }
}

/// Keeps the previous value's method until it is clearly beaten, so that noise changes nothing.
void add_stretches(KeySweep& sweep, const std::vector<Member>& members) {
  for (const auto& [value, answer] : members) {
    if (answer->ranges.empty()) continue;
    const Range& range = answer->ranges.front();
    const auto is_level = [&](const std::string& method) {
      return method == range.method || std::ranges::count(range.tied, method) > 0 ||
             std::ranges::count(range.unclear, method) > 0;
    };
    if (sweep.methods.empty() || !is_level(sweep.methods.back().method))
      sweep.methods.push_back({{}, range.method});
    sweep.methods.back().values.push_back(value);
  }
}

bool share_a_launch(const std::vector<Member>& members) {
  std::set<std::string> seen;
  for (const Member& member : members) {
    for (const RowRefs& run : member.answer->contest.runs) {
      if (!seen.insert(run.front()->run_id).second) return true;
    }
  }
  return false;
}

/// Imported runs need no launch in common, only the same kind of job.
bool are_imported_alike(const std::vector<Member>& members) {
  return members.size() > 1 && std::ranges::all_of(members, [&](const Member& member) {
           const Contest& contest = member.answer->contest;
           return is_imported(contest) && contest.nodes == members.front().answer->contest.nodes;
         });
}

/// The series' keys, plus the defaults of any table (such as a layout) that `params` omits.
Pairs keys_of(const SeriesKey& series, const results::Declared& declared) {
  const Pairs& written = series.params.pairs();
  Pairs keys = written;
  keys[ranks_column] = std::to_string(series.ranks);
  for (const auto& [key, value] : declared.defaults) {
    const std::string table = key.substr(0, key.find('.'));
    const auto next = written.lower_bound(table);
    if (table != key && (next == written.end() || !next->first.starts_with(table)))
      keys[key] = value;
  }
  return keys;
}

/// The series that differ in this key alone, by what they share.
std::map<SeriesKey, std::vector<Member>> group_by_rest(const std::vector<const Answer*>& family,
                                                       const std::string& key,
                                                       const results::Declared& declared) {
  std::map<SeriesKey, std::vector<Member>> groups;
  for (const Answer* answer : family) {
    SeriesKey rest = answer->contest.series;
    Pairs keys = keys_of(rest, declared);
    const auto fallback = declared.defaults.find(key);
    const std::string value =
        keys.try_emplace(key, fallback != declared.defaults.end() ? fallback->second : "default")
            .first->second;
    if (key == ranks_column) rest.ranks = 0;
    keys.erase(key);
    keys.erase(ranks_column);
    rest.params = keys;
    groups[rest].push_back({value, answer});
  }
  return groups;
}

void judge(KeySweep& sweep, std::vector<Member> members, bool changes_the_job) {
  std::ranges::sort(members, {}, [](const Member& member) { return natural_key(member.value); });
  for (const Member& member : members) {
    sweep.values.push_back(member.value);
    sweep.launches = std::min(sweep.launches, member.answer->contest.launches);
  }
  if (!changes_the_job) add_best_values(sweep, members);
  const auto has_one_size = [](const Member& it) { return it.answer->contest.points.size() == 1; };
  if (!std::ranges::all_of(members, has_one_size)) return;
  if (sweep.best.empty()) add_times(sweep, members);
  add_stretches(sweep, members);
}

/// One for each imported test that ran with several settings on one system. For our own launches,
/// `race` and `compare` tell more.
std::vector<KeySweep> sweeps_of_settings(std::span<const Answer> answers) {
  std::map<std::tuple<SiteKey, SeriesKey, std::int64_t, std::string>, std::vector<Member>> tests;
  for (const Answer& answer : answers) {
    const Contest& contest = answer.contest;
    if (!is_imported(contest)) continue;
    tests[{{contest.site.system, contest.site.library, ""},
           contest.series,
           contest.nodes,
           contest.runs.front().front()->tool}]
        .push_back({contest.site.setting, &answer});
  }
  std::vector<KeySweep> sweeps;
  for (const auto& [test, members] : tests) {
    KeySweep sweep{
        .site = std::get<SiteKey>(test), .series = std::get<SeriesKey>(test), .key = settings_key};
    judge(sweep, members, false);
    sweep.methods.clear();
    if (!sweep.best.empty()) sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

/// A sweep for each set of values that do the same job, or else one that ranks nothing.
std::vector<KeySweep> judge_by_job(const KeySweep& blank, const std::vector<Member>& members,
                                   const Parameter& key) {
  std::map<std::string, std::vector<Member>> jobs;
  for (const Member& member : members)
    jobs[key.job_of != nullptr ? key.job_of(member.value) : ""].push_back(member);
  std::erase_if(jobs, [](const auto& job) { return job.second.size() < 2; });
  std::vector<KeySweep> sweeps;
  if (jobs.empty() || blank.key == ranks_column || key.changes_the_job) {
    judge(sweeps.emplace_back(blank), members, true);
    return sweeps;
  }
  for (const auto& job : jobs) {
    KeySweep& sweep = sweeps.emplace_back(blank);
    judge(sweep, job.second, false);
    for (const Member& member : members) {
      if (std::ranges::count(sweep.values, member.value) == 0)
        sweep.other_jobs.push_back(member.value);
    }
  }
  return sweeps;
}

}  // namespace

std::vector<KeySweep> find_sweeps(std::span<const Answer> answers) {
  std::map<std::tuple<SiteKey, std::string, std::string>, std::vector<const Answer*>> families;
  for (const Answer& answer : answers) {
    const Contest& contest = answer.contest;
    if (!contest.points.empty() && !contest.declared->measures_links)
      families[{contest.site, contest.series.benchmark, contest.series.experiment}].push_back(
          &answer);
  }
  std::vector<KeySweep> sweeps = sweeps_of_settings(answers);
  for (const auto& [place, family] : families) {
    const results::Declared& declared = *family.front()->contest.declared;
    results::KeyComparison keys;
    for (const Answer* answer : family) keys.add(keys_of(answer->contest.series, declared));
    for (const std::string& key : keys.differing()) {
      const Parameter& parameter = declared.key(key);
      const bool changes_the_job = key == ranks_column || parameter.changes_the_job;
      for (const auto& [rest, members] : group_by_rest(family, key, declared)) {
        if (!share_a_launch(members) && (changes_the_job || !are_imported_alike(members))) continue;
        const KeySweep blank{.site = std::get<SiteKey>(place),
                             .series = rest,
                             .key = key,
                             .method = parameter.method != nullptr ? parameter.method : ""};
        for (KeySweep& sweep : judge_by_job(blank, members, parameter)) {
          if (!sweep.best.empty() || !sweep.times.empty()) sweeps.push_back(std::move(sweep));
        }
      }
    }
  }
  return sweeps;
}

}  // namespace mpibench::analysis
