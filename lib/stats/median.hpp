#pragma once

#include <optional>
#include <span>
#include <vector>

namespace mpibench::stats {

/// A value with its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  /// The longer arm of the interval, as a fraction of the value.
  double relative_width() const;
};

/// With fewer samples, even their whole range is not a 95% interval for the median.
constexpr int min_interval_samples = 6;

// All of these need at least one value.

double mean(std::span<const double> values);
/// Interpolates linearly between order statistics.
double quantile(std::vector<double> values, double probability);
double median(std::vector<double> values);

/// The median with a distribution-free interval from order statistics, which covers at least
/// `confidence`. Empty if there are too few values for that.
std::optional<Estimate> median_interval(std::vector<double> values, double confidence = 0.95);

/// The same at 95%, for values in the order of time, whose neighbours may be alike. The interval is
/// that of as many independent values as they are worth.
std::optional<Estimate> serial_median_interval(std::span<const double> values);

/// The same for the durations of samples that follow each other. More of them fit into a fast phase
/// of the machine than into a slow one, so the interval also holds the median over time.
std::optional<Estimate> duration_interval(std::span<const double> durations);

/// How many independent values they are worth.
double effective_count(std::span<const double> values);

/// The median of numerators[i] / denominators[i], with its serial interval.
std::optional<Estimate> paired_ratio(std::span<const double> numerators,
                                     std::span<const double> denominators);

}  // namespace mpibench::stats
