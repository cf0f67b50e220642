#include "stats/outliers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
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

/// The value that fits its group worst, and by how much. Empty if all fit well enough.
std::optional<std::pair<size_t, Shift>> worst_fitting(std::span<const double> values, size_t split,
                                                      std::span<const Covariate> covariates) {
  constexpr size_t fewest_kept = 4;
  constexpr double least_factor = 1.15, alike_factor = 1.25;
  const std::array groups{values.first(split), values.subspan(split)};
  const std::vector<Shift> errors = prediction_errors(values, split, covariates);
  std::optional<std::pair<size_t, Shift>> worst;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto own = groups[i < split ? 0 : 1], other = groups[i < split ? 1 : 0];
    const Shift error = errors[i].value < 0 ? -errors[i] : errors[i];
    if (own.size() <= fewest_kept || error.value < std::log(least_factor)) continue;
    // It is the evidence that a small group's level can come about by chance.
    if (other.size() < fewest_kept && std::abs(values[i] - mean(other)) < std::log(alike_factor))
      continue;
    const auto score = [](const Shift& shift) { return shift.value / shift.standard_error; };
    if (!worst || score(error) > score(worst->second)) worst = {i, error};
  }
  return worst;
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

std::vector<size_t> find_strays(std::span<const double> values, size_t split,
                                std::span<const Covariate> covariates) {
  if (values.size() < 8) return {};
  // More than a tenth are a state of the machine, which the tests have to allow for.
  const size_t most = std::max<size_t>(values.size() / 10, 1);
  const double by_chance = 0.01 / static_cast<double>(values.size());
  std::vector<double> rest(values.begin(), values.end());
  std::vector<Covariate> rest_covariates(covariates.begin(), covariates.end());
  std::vector<size_t> places(values.size()), strays;
  std::iota(places.begin(), places.end(), 0);
  size_t found = 0;
  // One that does not stand out yet is set aside too, since a second stray may mask it.
  while (strays.size() < most) {
    const auto worst = worst_fitting(rest, split, rest_covariates);
    if (!worst) break;
    const size_t at = worst->first;
    strays.push_back(places[at]);
    if (worst->second.p_value() < by_chance) found = strays.size();
    places.erase(places.begin() + at);
    rest.erase(rest.begin() + at);
    for (Covariate& covariate : rest_covariates) covariate.erase(covariate.begin() + at);
    if (at < split) --split;
  }
  strays.resize(found);
  std::ranges::sort(strays);
  return strays;
}

}  // namespace mpibench::stats
