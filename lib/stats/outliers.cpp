#include "stats/outliers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace mpibench::stats {

namespace {

Fence fence_after(size_t trusted, std::vector<double> values, const FenceRule& rule) {
  constexpr double deviations = 5;
  constexpr double prior_weight = 2;  // in values
  std::ranges::sort(values);
  double mean = 0;
  double squares = 0;
  for (size_t admitted = 1;; ++admitted) {
    const auto count = static_cast<double>(admitted);
    const double step = std::log(values[admitted - 1]) - mean;
    mean += step / count;
    squares += step * step * (count - 1) / count;
    const double spread = std::sqrt((prior_weight * std::pow(rule.prior_spread, 2) + squares) /
                                    (prior_weight + count - 1));
    const Fence fence{std::lerp(values[(admitted - 1) / 2], values[admitted / 2], 0.5),
                      std::clamp(std::exp(deviations * spread), rule.min_factor, rule.max_factor)};
    if (admitted == values.size()) return fence;
    const double next = values[admitted] / fence.typical;
    if (admitted >= trusted && next > fence.factor) return fence;
    if (admitted >= values.size() / 6 && next > rule.gulf) return fence;
  }
}

/// The standard deviation of some of the values around their groups' means.
double spread_within(std::span<const double> values, size_t split, std::span<const size_t> some) {
  std::array<double, 2> counts{}, means{};
  double squares = 0;
  for (const size_t i : some) {
    const size_t group = i < split ? 0 : 1;
    const double step = values[i] - means[group];
    means[group] += step / ++counts[group];
    squares += step * (values[i] - means[group]);
  }
  return std::sqrt(squares / static_cast<double>(some.size() - 2));
}

/// How many of the first values in `order` a gap parts from the rest.
size_t count_beyond_gap(std::span<const double> values, size_t split,
                        std::span<const size_t> order) {
  constexpr size_t fewest_kept = 4;
  constexpr double least_factor = 1.25, deviations = 4;
  // More than a tenth are a state of the machine, which the tests have to allow for.
  const size_t most = std::max<size_t>(values.size() / 10, 1);
  std::array<size_t, 2> kept{split, values.size() - split};
  size_t found = 0;
  for (size_t count = 1; count <= most; ++count) {
    if (--kept[order[count - 1] < split ? 0 : 1] < fewest_kept) break;
    const double gap = std::abs(values[order[count - 1]] - values[order[count]]);
    if (gap > std::log(least_factor) &&
        gap > deviations * spread_within(values, split, order.subspan(count))) {
      found = count;
    }
  }
  return found;
}

}  // namespace

Fence upper_fence(std::vector<double> values, const FenceRule& rule) {
  const size_t trusted = values.size() / 3;
  return fence_after(trusted, std::move(values), rule);
}

Fence lowest_fence(std::vector<double> values, const FenceRule& rule) {
  const size_t trusted = std::min<size_t>(values.size() / 3, 3);
  return fence_after(trusted, std::move(values), rule);
}

std::vector<size_t> find_strays(std::span<const double> values, size_t split) {
  std::vector<size_t> strays;
  if (values.size() < 8) return strays;
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return values[i]; });
  for (int end = 0; end < 2 && strays.empty(); ++end) {
    std::ranges::reverse(order);
    strays.assign(order.begin(), order.begin() + count_beyond_gap(values, split, order));
  }
  std::ranges::sort(strays);
  return strays;
}

}  // namespace mpibench::stats
