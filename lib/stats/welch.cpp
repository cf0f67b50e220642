#include "stats/welch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/median.hpp"

namespace mpibench::stats {

Shift mean_with_error(std::span<const double> values) {
  const double centre = mean(values);
  const int freedom = static_cast<int>(values.size()) - 1;
  if (freedom == 0) return {centre, 0, 0};
  double squares = 0;
  for (const double value : values) squares += std::pow(value - centre, 2);
  return {centre, std::sqrt(squares / freedom / (freedom + 1)), freedom};
}

Shift trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t n = values.size(), cut = (n + 2) / 10, kept = n - 2 * cut;
  const double centre = mean(std::span(values).subspan(cut, kept));
  if (kept == 1) return {centre, 0, 0};
  for (double& value : values) value = std::clamp(value, values[cut], values[n - 1 - cut]);
  const double scale =
      std::sqrt(static_cast<double>(n * (n - 1)) / static_cast<double>(kept * (kept - 1)));
  // Values that agree in every digit are not known better than this.
  return {centre, std::max(mean_with_error(values).standard_error * scale, 1e-6),
          static_cast<int>(kept) - 1};
}

Shift independent_sum(std::span<const Shift> terms) {
  double sum = 0;
  double variance = 0;
  double doubt = 0;
  int least = std::numeric_limits<int>::max();
  for (const Shift& term : terms) {
    sum += term.value;
    variance += std::pow(term.standard_error, 2);
    doubt += std::pow(term.standard_error, 4) / std::max(term.degrees_of_freedom, 1);
    least = std::min(least, term.degrees_of_freedom);
  }
  if (least == 0 || doubt == 0) return {sum, std::sqrt(variance), least};
  return {sum, std::sqrt(variance), std::max(least, static_cast<int>(variance * variance / doubt))};
}

}  // namespace mpibench::stats
