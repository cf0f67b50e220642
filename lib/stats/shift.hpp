#pragma once

#include <span>
#include <vector>

#include "stats/median.hpp"

namespace mpibench::stats {

/// How far a second group of values lies above a first, with a t-distributed error. Where the
/// second group is one value, this is the prediction interval of the first.
struct Shift {
  double value = 0;
  double standard_error = 0;
  int degrees_of_freedom = 0;

  /// The chance of a shift this far upwards if the groups are alike. Needs a degree of freedom.
  double p_value() const;
  Estimate interval(double confidence = 0.95) const;
  Shift operator-() const { return {-value, standard_error, degrees_of_freedom}; }
};

/// One number for each value, which may explain some of the values' spread.
using Covariate = std::vector<double>;

/// Compares values[split...] with values[...split), at equal covariates. The slopes are fitted
/// within the groups, so a covariate that merely differs between them explains nothing.
Shift estimate_shift(std::span<const double> values, size_t split,
                     std::span<const Covariate> covariates = {});

/// The values less what the covariates explain, by slopes fitted within the groups.
std::vector<double> without_covariates(std::span<const double> values, size_t split,
                                       std::span<const Covariate> covariates);

/// How far each value lies above what the same fit to all the other values predicts for it. One
/// that the others can't predict gets no degree of freedom.
std::vector<Shift> prediction_errors(std::span<const double> values, size_t split,
                                     std::span<const Covariate> covariates);

}  // namespace mpibench::stats
