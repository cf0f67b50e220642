#include "analysis/curve.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace mpibench::analysis {
namespace {

using results::Row;
using stats::Estimate;

constexpr double unknown_error = 1.5;

Estimate estimate(double value, Row::Number low, Row::Number high) {
  if (!low || !high || *low <= 0) return {value, value / unknown_error, value * unknown_error};
  return {value, std::min(*low, value), std::max(*high, value)};
}

/// Independent errors add in squares.
Estimate quotient(const Estimate& a, const Estimate& b) {
  const double value = a.value / b.value;
  const double down = std::hypot(std::log(a.value / a.low), std::log(b.high / b.value));
  const double up = std::hypot(std::log(a.high / a.value), std::log(b.value / b.low));
  return {value, value * std::exp(-down), value * std::exp(up)};
}

Estimate to_baseline(const Row& row) {
  if (row.method == row.baseline) return {1, 1, 1};
  return estimate(row.ratio.value_or(1), row.ratio_low, row.ratio_high);
}

Estimate ratio_in_launch(const Row& a, const Row& b) {
  const bool paired = a.ratio > 0.0 && b.ratio > 0.0 && a.baseline == b.baseline;
  Estimate ratio =
      paired ? quotient(to_baseline(a), to_baseline(b)) : quotient(time_of(a), time_of(b));
  // The verdict comes from pairing these two directly, so it knows more than the detour above.
  if (a.verdict == results::Verdict::slower && b.verdict == results::Verdict::best) {
    ratio.low = std::max(ratio.low, std::min(ratio.value, results::tie_margin * 1.001));
  }
  return ratio;
}

const Row* find_row(const RowRefs& rows, const std::string& method) {
  const auto found = std::ranges::find(rows, method, &Row::method);
  return found == rows.end() ? nullptr : *found;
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
  return stats::median_interval(values).value_or(span);
}

bool is_twin(const Row& row) { return row.method.find('#') != std::string::npos; }

void add_methods(Curve& curve, const RowRefs& rows) {
  for (const Row* row : rows) {
    if (row->verdict == results::Verdict::reference) continue;
    if (std::ranges::count(curve.choices, row->method) > 0) continue;
    const auto add_to = [&](Methods& methods) {
      methods.insert(row->method == row->baseline ? methods.begin() : methods.end(), row->method);
    };
    add_to(curve.choices);
    if (row->caveat != results::caveat_new_layout) add_to(curve.drop_in);
  }
}

void add_points(Curve& curve) {
  std::map<std::int64_t, Point> points;
  std::set<std::int64_t> planned;
  size_t refined_launches = 0;
  for (const RowRefs& launch : curve.launches) {
    std::map<std::int64_t, RowRefs> by_size;
    for (const Row* row : launch) {
      by_size[row->bytes].push_back(row);
      if (!row->refined) planned.insert(row->bytes);
    }
    for (auto& [bytes, rows] : by_size) points[bytes].launches.push_back(std::move(rows));
    if (std::ranges::any_of(launch, &Row::refined)) ++refined_launches;
  }
  for (auto& [bytes, point] : points) {
    point.bytes = bytes;
    if (planned.contains(bytes) || 2 * point.launches.size() > refined_launches) {
      curve.points.push_back(std::move(point));
    }
  }
}

Curve curve_of(const RowRefs& rows) {
  Curve curve;
  curve.site = site_of(*rows.front());
  curve.series = series_of(*rows.front());
  curve.nodes = rows.front()->nodes;
  for (const Row* row : rows) {
    if (row->status == results::Status::invalid) {
      curve.invalid.insert(row->method.substr(0, row->method.find('#')));
    }
  }
  std::map<std::string, RowRefs> by_launch;
  for (const Row* row : rows) {
    if (row->ok() && row->median_us > 0.0 && !is_twin(*row) &&
        !curve.invalid.contains(row->method)) {
      by_launch[row->run_id].push_back(row);
    }
  }
  for (auto& [run_id, launch] : by_launch) {
    add_methods(curve, launch);
    curve.launches.push_back(std::move(launch));
  }
  if (curve.drop_in.empty()) curve.drop_in = curve.choices;
  add_points(curve);
  return curve;
}

}  // namespace

Estimate time_of(const Row& row) {
  return estimate(row.median_us.value_or(0), row.ci_low_us, row.ci_high_us);
}

RowRefs Point::rows(const std::string& method) const {
  RowRefs found;
  for (const RowRefs& launch : launches) {
    if (const Row* row = find_row(launch, method)) found.push_back(row);
  }
  return found;
}

Methods Point::measured(const Methods& methods) const {
  Methods found = methods;
  std::erase_if(found, [&](const std::string& method) { return !has(method); });
  return found;
}

double Point::time_us(const std::string& method) const {
  std::vector<double> times;
  for (const Row* row : rows(method)) times.push_back(time_of(*row).value);
  return stats::median(times);
}

Estimate Point::ratio(const std::string& method, const std::string& other) const {
  if (method == other) return {1, 1, 1};
  std::vector<Estimate> ratios;
  for (const RowRefs& launch : launches) {
    const Row* a = find_row(launch, method);
    const Row* b = find_row(launch, other);
    if (a != nullptr && b != nullptr) ratios.push_back(ratio_in_launch(*a, *b));
  }
  if (!ratios.empty()) return across_launches(ratios);
  // No launch ran both, and launches differ by far more than any interval says.
  const double value = time_us(method) / time_us(other);
  return {value, value / 3, value * 3};
}

bool Point::clearly_slower(const std::string& method, const std::string& other) const {
  return ratio(method, other).low > results::tie_margin;
}

std::string Point::fastest(const Methods& methods) const {
  std::string best = methods.front();
  for (const std::string& method : methods) {
    if (ratio(method, best).value < 1) best = method;
  }
  return best;
}

std::vector<Curve> curves_of(std::span<const Row> rows) {
  std::map<std::tuple<Site, SeriesKey, std::int64_t>, size_t> places;
  std::vector<RowRefs> groups;
  for (const Row& row : rows) {
    if (row.status == results::Status::skipped) continue;
    const auto [place, added] =
        places.try_emplace({site_of(row), series_of(row), row.nodes}, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(&row);
  }
  std::vector<Curve> curves(groups.size());
  std::ranges::transform(groups, curves.begin(), curve_of);
  return curves;
}

}  // namespace mpibench::analysis
