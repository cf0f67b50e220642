#include "analysis/advice/break_even.hpp"

#include <algorithm>
#include <cmath>

namespace mpibench::analysis {
namespace {

/// Less than this is a small allocation or the clock's own cost, which nobody needs to weigh.
constexpr double least_setup_us = 0.25;

double setup_us(const Point& point, const std::string& method) {
  std::vector<double> times;
  for (const Result& result : point.timings(method))
    times.push_back(result.row->setup_us.value_or(0));
  return stats::median(times);
}

double typical_setup_us(const Contest& contest, const std::string& method) {
  std::vector<double> times;
  for (const Point& point : contest.points) {
    if (point.has(method)) times.push_back(setup_us(point, method));
  }
  return times.empty() ? 0 : stats::median(times);
}

BreakEven break_even_of(const Contest& contest, const std::string& method, const Methods& rivals) {
  BreakEven result{method, typical_setup_us(contest, method), {}};
  for (const Point& point : contest.points) {
    const Methods measured = measured_at(point, rivals);
    if (measured.empty() || !point.has(method)) continue;
    const std::string rival = fastest_at(point, measured);
    if (!clearly_slower(point, rival, method)) continue;
    const double saved_us = time_at(point, method) * (ratio_at(point, rival, method).value - 1);
    const double operations = std::ceil(setup_us(point, method) / saved_us);
    result.sizes.push_back({point.bytes, rival, std::llround(std::clamp(operations, 1.0, 1e18))});
  }
  return result;
}

}  // namespace

std::vector<BreakEven> find_break_evens(const Contest& contest) {
  const auto has_setup = [&](const std::string& method) {
    return typical_setup_us(contest, method) >= least_setup_us;
  };
  Methods rivals = contest.drop_in;
  std::erase_if(rivals, has_setup);
  std::vector<BreakEven> found;
  for (const std::string& method : contest.choices) {
    if (!rivals.empty() && has_setup(method))
      found.push_back(break_even_of(contest, method, rivals));
  }
  return found;
}

}  // namespace mpibench::analysis
