#include "analysis/advice/break_even.hpp"

#include <algorithm>
#include <cmath>

namespace mpibench::analysis {
namespace {

/// Less than this is a small allocation or the clock's own cost, which nobody needs to weigh.
constexpr double least_setup_us = 0.25;

double setup_us(const Point& point, const std::string& method) {
  std::vector<double> times;
  for (const results::Row* row : point.rows(method)) times.push_back(row->setup_us.value_or(0));
  return stats::median(times);
}

double typical_setup_us(const Curve& curve, const std::string& method) {
  std::vector<double> times;
  for (const Point& point : curve.points) {
    if (point.has(method)) times.push_back(setup_us(point, method));
  }
  return times.empty() ? 0 : stats::median(times);
}

BreakEven break_even_of(const Curve& curve, const std::string& method, const Methods& rivals) {
  BreakEven result{method, typical_setup_us(curve, method), {}};
  for (const Point& point : curve.points) {
    const Methods measured = point.measured(rivals);
    if (measured.empty() || !point.has(method)) continue;
    const std::string rival = point.fastest(measured);
    if (!point.clearly_slower(rival, method)) continue;
    const double saved_us = point.time_us(method) * (point.ratio(rival, method).value - 1);
    const double operations = std::ceil(setup_us(point, method) / saved_us);
    result.sizes.push_back({point.bytes, rival, std::llround(std::clamp(operations, 1.0, 1e18))});
  }
  return result;
}

}  // namespace

std::vector<BreakEven> find_break_evens(const Curve& curve) {
  const auto has_setup = [&](const std::string& method) {
    return typical_setup_us(curve, method) >= least_setup_us;
  };
  Methods rivals = curve.drop_in;
  std::erase_if(rivals, has_setup);
  std::vector<BreakEven> found;
  for (const std::string& method : curve.choices) {
    if (!rivals.empty() && has_setup(method)) found.push_back(break_even_of(curve, method, rivals));
  }
  return found;
}

}  // namespace mpibench::analysis
