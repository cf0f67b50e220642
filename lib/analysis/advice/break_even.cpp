#include "analysis/advice/break_even.hpp"

#include <algorithm>
#include <cmath>

namespace mpibench::analysis {
namespace {

std::optional<double> setup_us(const Point& point, const std::string& method) {
  std::vector<double> times;
  for (const results::Row* row : point.rows(method)) {
    if (row->setup_us) times.push_back(*row->setup_us);
  }
  return times.empty() ? std::nullopt : std::optional(stats::median(times));
}

std::optional<BreakEven> break_even_of(const Curve& curve, const std::string& method) {
  BreakEven result{method, 0, {}};
  std::vector<double> setups;
  for (const Point& point : curve.points) {
    const std::optional<double> setup = setup_us(point, method);
    Methods rivals = point.measured(curve.drop_in);
    std::erase_if(rivals, [&](const std::string& m) { return setup_us(point, m).has_value(); });
    if (!setup || rivals.empty()) continue;
    setups.push_back(*setup);
    const std::string rival = point.fastest(rivals);
    if (!point.clearly_slower(rival, method)) continue;
    const double saved_us = point.time_us(method) * (point.ratio(rival, method).value - 1);
    const double operations = std::clamp(std::ceil(*setup / saved_us), 1.0, 1e18);
    result.sizes.push_back({point.bytes, rival, std::llround(operations)});
  }
  if (setups.empty()) return std::nullopt;
  result.setup_us = stats::median(setups);
  return result;
}

}  // namespace

std::vector<BreakEven> find_break_evens(const Curve& curve) {
  std::vector<BreakEven> found;
  for (const std::string& method : curve.choices) {
    if (const auto result = break_even_of(curve, method)) found.push_back(*result);
  }
  return found;
}

}  // namespace mpibench::analysis
