#include "stats/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mpibench::stats {
namespace {

double log_choose(size_t n, size_t k) {
  const auto log_factorial = [](size_t x) { return std::lgamma(static_cast<double>(x + 1)); };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

}  // namespace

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
  return std::exp(-log_choose(first + second, first));
}

double separation_p_value(std::span<const double> values, size_t split, double line) {
  const auto count_above = [&](std::span<const double> part) -> size_t {
    return std::ranges::count_if(part, [&](double value) { return value > line; });
  };
  const size_t all = values.size(), drawn = all - split, above = count_above(values);
  double chance = 0;
  for (size_t k = count_above(values.subspan(split)); k <= std::min(above, drawn); ++k) {
    chance += std::exp(log_choose(above, k) + log_choose(all - above, drawn - k) -
                       log_choose(all, drawn));
  }
  return std::min(chance, 1.0);
}

}  // namespace mpibench::stats
