#include "stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "stats/outliers.hpp"

namespace mpibench::stats {
namespace {

struct Step {
  size_t at = 0;
  /// The gap between the two levels, in standard errors if the values' deviation is 1.
  double strength = 0;
};

Step strongest_step(std::span<const double> values, size_t shortest) {
  const double level = mean(values);
  const auto n = static_cast<double>(values.size());
  Step best;
  double sum = 0;
  for (size_t at = 1; at + shortest <= values.size(); ++at) {
    sum += values[at - 1] - level;
    const auto before = static_cast<double>(at);
    const double strength = std::abs(sum) * std::sqrt(n / (before * (n - before)));
    if (at >= shortest && strength > best.strength) best = {at, strength};
  }
  return best;
}

/// Looks through windows of every scale, since a short bump is lost in the whole of a long series.
Step strongest_in_windows(std::span<const double> values, size_t shortest) {
  Step best;
  for (size_t width = values.size(); width >= 2 * shortest; width /= 2) {
    for (size_t start = 0; start + width / 2 < values.size(); start += width / 2) {
      const auto window = values.subspan(start, std::min(width, values.size() - start));
      const Step step = strongest_step(window, shortest);
      if (step.strength > best.strength) best = {start + step.at, step.strength};
    }
  }
  return best;
}

std::vector<double> differences(std::span<const double> values) {
  std::vector<double> result(values.size() - 1);
  for (size_t i = 0; i < result.size(); ++i) result[i] = values[i + 1] - values[i];
  return result;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Each value as the median of itself and its neighbours, which removes spikes and keeps steps.
std::vector<double> without_spikes(std::span<const double> values) {
  std::vector<double> result(values.begin(), values.end());
  for (size_t i = 0; values.size() >= 3 && i < values.size(); ++i) {
    const size_t middle = std::clamp<size_t>(i, 1, values.size() - 2);
    const auto [low, high] = std::minmax(values[middle - 1], values[middle + 1]);
    result[i] = std::clamp(values[middle], low, high);
  }
  return result;
}

/// The values' standard deviation, going by the typical difference between neighbours.
double noise_of(std::span<const double> values) {
  std::vector<double> jumps = differences(values);
  for (double& jump : jumps) jump = std::abs(jump);
  constexpr double typical_jump_of_unit_noise = 0.954;
  return std::max(median(std::move(jumps)) / typical_jump_of_unit_noise, 1e-4);
}

}  // namespace

size_t best_step(std::span<const double> values, size_t shortest) {
  return strongest_step(without_spikes(values), shortest).at;
}

std::pair<size_t, size_t> step_range(std::span<const double> given, size_t at) {
  std::vector<double> tamed(given.begin(), given.end());
  for (const size_t stray : find_strays(given, at)) {
    const auto level = stray < at ? given.first(at) : given.subspan(at);
    tamed[stray] = median({level.begin(), level.end()});
  }
  const std::span<const double> values = tamed;
  const double before = mean(values.first(at)), after = mean(values.subspan(at));
  double squares = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    squares += std::pow(values[i] - (i < at ? before : after), 2);
  }
  // Twice the log-likelihood ratio within which a step's place lies 95% of the time.
  const double allowance = 7.35 * squares / static_cast<double>(values.size() - 2);
  const auto cost_as_after = [&](size_t i) {
    return std::pow(values[i] - after, 2) - std::pow(values[i] - before, 2);
  };
  std::pair range{at, at};
  double cost = 0;
  for (size_t i = at - 1; i > 0; --i) {
    if ((cost += cost_as_after(i)) < allowance) range.first = i;
  }
  cost = 0;
  for (size_t i = at; i + 1 < values.size(); ++i) {
    if ((cost -= cost_as_after(i)) < allowance) range.second = i + 1;
  }
  return range;
}

std::vector<size_t> possible_steps(std::span<const double> values, size_t shortest) {
  std::vector<size_t> steps;
  if (values.size() < 2 * shortest) return steps;
  const double least_strength = 3 * noise_of(values);
  const std::vector<double> smooth = without_spikes(values);
  std::vector<std::pair<size_t, size_t>> open{{0, values.size()}};
  while (!open.empty()) {
    const auto [begin, end] = open.back();
    open.pop_back();
    const Step step = strongest_in_windows(std::span(smooth).subspan(begin, end - begin), shortest);
    if (step.strength < least_strength) continue;
    steps.push_back(begin + step.at);
    open.emplace_back(begin, begin + step.at);
    open.emplace_back(begin + step.at, end);
  }
  std::ranges::sort(steps);
  return steps;
}

std::vector<double> with_spikes_cut(std::span<const double> values) {
  const double reach = 3 * noise_of(values);
  std::vector<double> result = without_spikes(values);
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = std::clamp(values[i], result[i] - reach, result[i] + reach);
  return result;
}

std::vector<double> level_starts(std::vector<double> values, double distance) {
  std::ranges::sort(values);
  std::vector<double> starts;
  std::vector<std::span<const double>> open{values};
  while (!open.empty()) {
    const std::span<const double> part = open.back();
    open.pop_back();
    if (part.empty() || part.back() - part.front() < distance) continue;
    const size_t at = strongest_step(part, 1).at;
    if (mean(part.subspan(at)) - mean(part.first(at)) < distance) continue;
    starts.push_back(part[at]);
    open.insert(open.end(), {part.first(at), part.subspan(at)});
  }
  std::ranges::sort(starts);
  return starts;
}

std::vector<double> steadied(std::span<const double> values,
                             std::span<const Covariate> covariates) {
  std::vector<double> result(values.begin(), values.end());
  if (values.size() < 4 * covariates.size()) return result;
  std::vector<Covariate> rest(covariates.begin(), covariates.end());
  while (!rest.empty()) {
    Covariate direction = std::move(rest.back());
    rest.pop_back();
    const double centre = median(direction);
    const std::vector<double> jumps = differences(direction);
    if (dot(jumps, jumps) < 1e-9 * static_cast<double>(values.size())) continue;
    const auto regress_out = [&](std::vector<double>& series) {
      const double slope = dot(differences(series), jumps) / dot(jumps, jumps);
      for (size_t i = 0; i < series.size(); ++i) series[i] -= slope * (direction[i] - centre);
    };
    regress_out(result);
    std::ranges::for_each(rest, regress_out);
  }
  return result;
}

}  // namespace mpibench::stats
