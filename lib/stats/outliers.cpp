#include "stats/outliers.hpp"

#include <algorithm>
#include <cmath>

namespace mpibench::stats {

Fence upper_fence(std::vector<double> values, const FenceRule& rule) {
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
    if (admitted >= values.size() / 3 && next > fence.factor) return fence;
    if (admitted >= values.size() / 6 && next > rule.gulf) return fence;
  }
}

}  // namespace mpibench::stats
