#include "stats/median.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/range/irange.hpp>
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

/// How many times the variance of the share of values above `line` exceeds that of independent
/// values: Geyer's initial positive sequence, over the means of at most 256 blocks.
double variance_inflation(std::span<const double> values, double line) {
  const size_t length = (values.size() + 255) / 256;
  std::vector<double> blocks(values.size() / length);
  for (size_t i = 0; i < blocks.size() * length; ++i) {
    blocks[i / length] += static_cast<int>(values[i] > line) - static_cast<int>(values[i] < line);
  }
  const auto covariance = [&](size_t lag) {
    return std::inner_product(blocks.begin() + lag, blocks.end(), blocks.begin(), 0.0) /
           static_cast<double>(blocks.size() * length);
  };
  double sum = -covariance(0);
  size_t lag = 0;
  for (; lag + 1 < blocks.size(); lag += 2) {
    const double pair = covariance(lag) + covariance(lag + 1);
    if (pair <= 0) break;
    sum += 2 * pair;
  }
  // Centring on the values' own median takes this share out of the covariances that were summed.
  const double lost = 2 * static_cast<double>(lag) / static_cast<double>(blocks.size());
  return sum > 1 ? sum / (1 - std::min(lost, 0.5)) : sum;
}

/// The share of the durations, from the shortest on, that fills half of their time. A stall counts
/// as no more than twice the median.
double share_within_half_the_time(const std::vector<double>& sorted) {
  std::vector<double> sums(sorted.size());
  const double most = 2 * sorted_quantile(sorted, 0.5);
  std::transform_inclusive_scan(sorted.begin(), sorted.end(), sums.begin(), std::plus(),
                                [&](double duration) { return std::min(duration, most); });
  const auto middle = std::ranges::lower_bound(sums, sums.back() / 2);
  return std::max(static_cast<double>(middle - sums.begin()) / static_cast<double>(sums.size()),
                  0.5);
}

/// It reaches from below the median to above the quantile that `upper_centre` gives.
std::optional<Estimate> serial_interval(std::span<const double> values,
                                        double (*upper_centre)(const std::vector<double>& sorted)) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::optional<Estimate> estimate = median_interval(sorted);
  if (!estimate) return estimate;
  const double inflation = variance_inflation(values, estimate->value);
  if (inflation <= 1) return estimate;
  const double worth = static_cast<double>(values.size()) / inflation;
  const double t = boost::math::quantile(boost::math::students_t(std::max(worth - 1, 1.0)), 0.975);
  const double arm = t / (2 * std::sqrt(worth));
  // Stay inside the outer 2%: those are stalls, which a few independent values would not include.
  const auto at = [&](double share) {
    return sorted_quantile(sorted, std::clamp(share, 0.02, 0.98));
  };
  estimate->low = std::min(estimate->low, at(0.5 - arm));
  estimate->high = std::max(estimate->high, at(upper_centre(sorted) + arm));
  return estimate;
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

double effective_count(std::span<const double> values) {
  const double inflation = variance_inflation(values, median({values.begin(), values.end()}));
  return static_cast<double>(values.size()) / std::max(inflation, 1.0);
}

std::optional<Estimate> serial_median_interval(std::span<const double> values) {
  return serial_interval(values, [](const std::vector<double>&) { return 0.5; });
}

std::optional<Estimate> duration_interval(std::span<const double> durations) {
  return serial_interval(durations, share_within_half_the_time);
}

std::optional<Estimate> paired_ratio(std::span<const double> numerators,
                                     std::span<const double> denominators) {
  std::vector<double> ratios(numerators.size());
  std::ranges::transform(numerators, denominators, ratios.begin(), std::divides());
  return serial_median_interval(ratios);
}

}  // namespace mpibench::stats
