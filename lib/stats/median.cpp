#include "stats/median.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/range/irange.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mpibench::stats {
namespace {

double sorted_quantile(const std::vector<double>& sorted, double probability) {
  const double position = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

/// The largest k with P(Binomial(n, 1/2) < k) <= tail: the interval starts at the k-th value.
size_t interval_rank(size_t n, double tail) {
  const boost::math::binomial heads(static_cast<double>(n));
  const auto ranks = boost::irange(n);
  return *std::partition_point(ranks.begin(), ranks.end(),
                               [&](size_t k) { return cdf(heads, k) <= tail; });
}

}  // namespace

double Estimate::relative_width() const {
  return value > 0 ? std::max(value - low, high - value) / value : 0;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double quantile(std::vector<double> values, double probability) {
  std::ranges::sort(values);
  return sorted_quantile(values, probability);
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

std::optional<Estimate> median_interval(std::vector<double> values, double confidence) {
  const size_t k = interval_rank(values.size(), (1 - confidence) / 2);
  if (k == 0) return std::nullopt;
  std::ranges::sort(values);
  return Estimate{sorted_quantile(values, 0.5), values[k - 1], values[values.size() - k]};
}

std::optional<Estimate> paired_ratio(std::span<const double> numerators,
                                     std::span<const double> denominators) {
  std::vector<double> ratios(numerators.size());
  std::ranges::transform(numerators, denominators, ratios.begin(), std::divides());
  return median_interval(std::move(ratios));
}

}  // namespace mpibench::stats
