#include "analysis/contest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/change.hpp"

namespace mpibench::analysis {
namespace {

using results::Row;
using stats::Estimate;

constexpr double unknown_error = 1.5;

Estimate estimate(double value, Row::Number low, Row::Number high) {
  if (!low || !high || *low <= 0) return {value, value / unknown_error, value * unknown_error};
  return {value, std::min(*low, value), std::max(*high, value)};
}

Estimate to_baseline(const Row& row) {
  if (row.method == row.baseline) return {1, 1, 1};
  return estimate(row.ratio.value_or(1), row.ratio_low, row.ratio_high);
}

Estimate ratio_in_launch(const Row& a, const Row& b) {
  const bool paired = a.ratio > 0.0 && b.ratio > 0.0 && a.baseline == b.baseline;
  Estimate ratio =
      paired ? quotient(to_baseline(a), to_baseline(b)) : quotient(time_of(a), time_of(b));
  // The verdict compared these two directly, so it is sharper than the quotient above.
  if (a.verdict == results::Verdict::slower && b.verdict == results::Verdict::best) {
    ratio.low = std::max(ratio.low, std::min(ratio.value, results::tie_margin * 1.001));
  }
  return ratio;
}

std::set<std::uint32_t> launches_with_a_time(const Point& point) {
  std::set<std::uint32_t> launches;
  for (const Track& track : point.tracks) {
    for (const Result& result : track.timings) launches.insert(result.launch);
  }
  return launches;
}

/// Where most of a launch's times were disturbed, the rest met a busy machine too, and go with
/// them.
bool drop_disturbed(results::Series& series) {
  std::map<std::uint32_t, int> calm_lead;
  for (const Result* result : series.results()) {
    if (result->status == results::Status::ok)
      calm_lead[result->launch] += result->disturbed ? -1 : 1;
  }
  size_t dropped = 0;
  for (Point& point : series.points) {
    for (Track& track : point.tracks) {
      dropped += std::erase_if(track.timings, [&](const Result& result) {
        return result.disturbed || calm_lead[result.launch] <= 0;
      });
    }
  }
  return dropped > 0;
}

void add_methods(Contest& contest, const RowRefs& rows) {
  for (const Row* row : rows) {
    if (row->verdict == results::Verdict::reference) continue;
    if (std::ranges::count(contest.choices, row->method) > 0) continue;
    const auto add_to = [&](Methods& methods) {
      methods.insert(row->method == row->baseline ? methods.begin() : methods.end(), row->method);
    };
    add_to(contest.choices);
    if (row->caveat != results::caveat_new_layout) add_to(contest.drop_in);
  }
}

}  // namespace

Estimate quotient(const Estimate& a, const Estimate& b) {
  const double value = a.value / b.value;
  const double down = std::hypot(std::log(a.value / a.low), std::log(b.high / b.value));
  const double up = std::hypot(std::log(a.high / a.value), std::log(b.value / b.low));
  return {value, value * std::exp(-down), value * std::exp(up)};
}

Estimate across_launches(const std::vector<Estimate>& ratios) {
  std::vector<double> values;
  Estimate span = ratios.front();
  for (const Estimate& ratio : ratios) {
    values.push_back(ratio.value);
    span.low = std::min(span.low, ratio.low);
    span.high = std::max(span.high, ratio.high);
  }
  span.value = stats::median(values);
  // The range of five launches holds their median 94% of the time, which will do.
  return stats::median_interval(values, values.size() == 5 ? 0.9 : 0.95).value_or(span);
}

Estimate time_of(const Row& row) {
  return estimate(row.median_us.value_or(0), row.ci_low_us, row.ci_high_us);
}

Methods measured_at(const Point& point, const Methods& methods) {
  Methods found = methods;
  std::erase_if(found, [&](const std::string& method) { return !point.has(method); });
  return found;
}

double time_at(const Point& point, const std::string& method) {
  return median_time(point.timings(method));
}

Estimate ratio_at(const Point& point, const std::string& method, const std::string& other) {
  if (method == other) return {1, 1, 1};
  const std::span<const Result> rivals = point.timings(other);
  std::vector<Estimate> ratios;
  for (const Result& own : point.timings(method)) {
    const auto rival = std::ranges::lower_bound(rivals, own.launch, {}, &Result::launch);
    if (rival != rivals.end() && rival->row->run_id == own.row->run_id) {
      ratios.push_back(ratio_in_launch(*own.row, *rival->row));
    }
  }
  if (!ratios.empty()) return across_launches(ratios);
  // No launch ran both, and launches differ by far more than any interval says.
  const double value = time_at(point, method) / time_at(point, other);
  return {value, value / 3, value * 3};
}

bool clearly_slower(const Point& point, const std::string& method, const std::string& other) {
  return ratio_at(point, method, other).low > results::tie_margin;
}

std::string fastest_at(const Point& point, const Methods& methods) {
  std::string best = methods.front();
  for (const std::string& method : methods) {
    if (ratio_at(point, method, best).value < 1) best = method;
  }
  return best;
}

Contest::Contest(SiteKey where, results::Series whole)
    : site(std::move(where)),
      series(std::move(whole.key)),
      nodes(whole.nodes),
      timed(std::move(whole.timed)),
      declared(whole.declared),
      invalid(std::move(whole.invalid)),
      varies(std::move(whole.varies)) {
  std::set<std::uint32_t> tried;
  for (const Result* result : whole.results()) {
    tried.insert(result->launch);
    if (const auto bound = results::lower_bound_of(*result->row)) {
      double& least =
          cut_short[result->row->method].try_emplace(result->row->bytes, *bound).first->second;
      least = std::min(least, *bound);
    }
    if (result->status != results::Status::failed) continue;
    failed[result->row->method].launches.insert(result->launch);
    failed[result->row->method].sizes.insert(result->row->bytes);
  }
  attempts = tried.size();
  disturbed = drop_disturbed(whole);

  std::map<std::string, RowRefs> by_run;
  std::set<std::uint32_t> with_a_time;
  for (Point& point : whole.points) {
    const std::set<std::uint32_t> survived = launches_with_a_time(point);
    std::erase_if(point.tracks, [&](const Track& track) {
      // Where a whole point was killed, no method is to blame.
      const bool crashed = std::ranges::any_of(track.misses, [&](const Result& miss) {
        return miss.status == results::Status::failed && survived.contains(miss.launch);
      });
      return track.timings.empty() || track.distrusted || crashed ||
             track.key.method.find('#') != std::string::npos;
    });
    for (const Track& track : point.tracks) {
      for (const Result& result : track.timings) {
        by_run[result.row->run_id].push_back(result.row);
        with_a_time.insert(result.launch);
      }
    }
    if (point.common && !point.tracks.empty()) points.push_back(std::move(point));
  }
  launches = with_a_time.size();
  for (auto& [run_id, rows] : by_run) add_methods(*this, runs.emplace_back(std::move(rows)));
  if (drop_in.empty()) drop_in = choices;
}

const std::string& Contest::idiom_of(const std::string& method) const {
  const auto found = std::ranges::find(declared->methods, method, &results::Declared::Method::name);
  return found == declared->methods.end() || found->idiom.empty() ? method : found->idiom;
}

std::vector<Contest> contests_of(const Dataset& dataset) {
  std::vector<Contest> contests;
  for (results::Site& site : dataset.sites()) {
    for (results::Series& series : site.series) contests.emplace_back(site.key, std::move(series));
  }
  return contests;
}

}  // namespace mpibench::analysis
