#include "stats/significance.hpp"

#include <algorithm>
#include <boost/math/distributions/hypergeometric.hpp>
#include <numeric>

namespace mpibench::stats {

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return p_values[i]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  auto remaining = static_cast<double>(p_values.size());
  for (const size_t i : order) {
    highest = std::max(highest, remaining-- * p_values[i]);
    adjusted[i] = std::min(highest, 1.0);
  }
  return adjusted;
}

double least_rank_p_value(size_t first, size_t second) {
  // One over the ways to choose the first group, in a form that can't overflow.
  const auto [few, many] = std::minmax(first, second);
  double chance = 1;
  for (size_t i = 1; i <= few && chance > 1e-300; ++i)
    chance *= static_cast<double>(i) / static_cast<double>(many + i);
  return chance;
}

double separation_p_value(std::span<const double> values, size_t split, double line) {
  const auto count_above = [&](std::span<const double> part) -> size_t {
    return std::ranges::count_if(part, [&](double value) { return value > line; });
  };
  const size_t above = count_above(values), later = count_above(values.subspan(split));
  if (later == 0 || above - later == split) return 1;  // no fewer could fall there
  const boost::math::hypergeometric luck(above, values.size() - split, values.size());
  return cdf(complement(luck, later - 1));
}

}  // namespace mpibench::stats
