#include "stats/shift.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace mpibench::stats {
namespace {

/// Working in long double would make a large comparison several times slower.
using StudentT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// Values that agree in every digit are not known better than this.
constexpr double least_deviation = 1e-6;

/// A variable as the gap between its groups' means, and what is left around those means.
struct Centred {
  double gap = 0;
  std::vector<double> within;

  Centred(std::span<const double> values, size_t split) : within(values.begin(), values.end()) {
    const double first = mean(values.first(split));
    const double second = mean(values.subspan(split));
    gap = second - first;
    for (size_t i = 0; i < within.size(); ++i) within[i] -= i < split ? first : second;
  }

  double dot(const Centred& other) const {
    return std::inner_product(within.begin(), within.end(), other.within.begin(), 0.0);
  }

  void regress_out(const Centred& other) {
    const double slope = dot(other) / other.dot(other);
    gap -= slope * other.gap;
    for (size_t i = 0; i < within.size(); ++i) within[i] -= slope * other.within[i];
  }
};

/// Least squares by Gram-Schmidt, which passes over covariates that add nothing.
struct Fit {
  Centred response;
  int degrees_of_freedom;
  /// The variance of the response's gap, in units of one value's variance.
  double leverage;
  std::vector<Centred> basis;

  Fit(std::span<const double> values, size_t split, std::span<const Covariate> covariates)
      : response(values, split),
        degrees_of_freedom(static_cast<int>(values.size()) - 2),
        leverage(1.0 / static_cast<double>(split) +
                 1.0 / static_cast<double>(values.size() - split)) {
    for (const Covariate& covariate : covariates) {
      Centred direction(covariate, split);
      for (const Centred& earlier : basis) direction.regress_out(earlier);
      const double spread = direction.dot(direction);
      if (degrees_of_freedom <= 1 || spread < 1e-9 * static_cast<double>(values.size())) continue;
      response.regress_out(direction);
      leverage += direction.gap * direction.gap / spread;
      --degrees_of_freedom;
      basis.push_back(std::move(direction));
    }
  }
};

}  // namespace

double Shift::p_value() const { return cdf(StudentT(degrees_of_freedom), -value / standard_error); }

Estimate Shift::interval(double confidence) const {
  // A quantile costs more than the fit, and most points ask for the same one.
  thread_local std::map<std::pair<int, double>, double> quantiles;
  double& t = quantiles[{degrees_of_freedom, confidence}];
  if (t == 0) t = boost::math::quantile(StudentT(degrees_of_freedom), (1 + confidence) / 2);
  return {value, value - t * standard_error, value + t * standard_error};
}

Shift estimate_shift(std::span<const double> values, size_t split,
                     std::span<const Covariate> covariates) {
  const Fit fit(values, split, covariates);
  const double variance = fit.response.dot(fit.response) / std::max(fit.degrees_of_freedom, 1);
  const double deviation = std::max(std::sqrt(variance), least_deviation);
  return {fit.response.gap, deviation * std::sqrt(fit.leverage), fit.degrees_of_freedom};
}

std::vector<double> without_covariates(std::span<const double> values, size_t split,
                                       std::span<const Covariate> covariates) {
  Fit fit(values, split, covariates);
  std::vector<double> adjusted = std::move(fit.response.within);
  const double level = mean(values.first(split));
  for (size_t i = 0; i < adjusted.size(); ++i) {
    adjusted[i] += level + (i < split ? 0 : fit.response.gap);
  }
  return adjusted;
}

std::vector<Shift> prediction_errors(std::span<const double> values, size_t split,
                                     std::span<const Covariate> covariates) {
  const Fit fit(values, split, covariates);
  // The share of each value that the fit does not take from the value itself.
  std::vector<double> freedom(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    freedom[i] = 1 - 1 / static_cast<double>(i < split ? split : values.size() - split);
  for (const Centred& direction : fit.basis) {
    const double spread = direction.dot(direction);
    for (size_t i = 0; i < values.size(); ++i)
      freedom[i] -= direction.within[i] * direction.within[i] / spread;
  }
  const double squares = fit.response.dot(fit.response);
  const int degrees = fit.degrees_of_freedom - 1;
  std::vector<Shift> errors(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (degrees < 1 || freedom[i] < 1e-6) continue;
    const double error = fit.response.within[i] / freedom[i];
    const double variance = std::max((squares - error * fit.response.within[i]) / degrees,
                                     least_deviation * least_deviation);
    errors[i] = {error, std::sqrt(variance / freedom[i]), degrees};
  }
  return errors;
}

}  // namespace mpibench::stats
