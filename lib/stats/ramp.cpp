#include "stats/ramp.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace mpibench::stats {
namespace {

/// Fits a ramp between any two places in constant time, from running sums.
class RampFitter {
 public:
  explicit RampFitter(std::span<const double> values) : count_(values.size()) {
    const double level = mean(values);
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = values[i] - level;
      sums_.push_back(sums_.back() + value);
      moments_.push_back(moments_.back() + value * static_cast<double>(i));
      squares_ += value * value;
    }
  }

  Ramp fit(size_t first, size_t last) const {
    const auto length = static_cast<double>(last - first);
    const auto beyond = static_cast<double>(count_ - last);
    const double shares = (length - 1) / 2 + beyond;
    const double spread = (length - 1) * (2 * length - 1) / (6 * length) + beyond -
                          shares * shares / static_cast<double>(count_);
    const double along = moments_[last] - moments_[first] -
                         static_cast<double>(first) * (sums_[last] - sums_[first]);
    const double product = along / length + sums_[count_] - sums_[last];
    const double misfit = std::max(squares_ - product * product / spread, 1e-12);
    // Its two ends are fitted too.
    const int degrees = static_cast<int>(count_) - 4;
    return {first, last, {product / spread, std::sqrt(misfit / degrees / spread), degrees}, misfit};
  }

 private:
  size_t count_;
  std::vector<double> sums_{0}, moments_{0};
  double squares_ = 0;
};

}  // namespace

double Ramp::share_at(size_t i) const {
  return static_cast<double>(std::clamp(i, first, last) - first) /
         static_cast<double>(last - first);
}

std::optional<Ramp> best_ramp(std::span<const double> values, size_t shortest) {
  if (values.size() <= std::max<size_t>(shortest, 4)) return {};
  const RampFitter fitter(values);
  // The ends of a long ramp are not known more closely than this.
  const size_t stride = values.size() / 64 + 1;
  std::optional<Ramp> best;
  for (size_t after = 0; after < values.size(); after += stride) {
    const size_t last = values.size() - 1 - after;
    for (size_t first = 0; first + shortest <= last; first += stride) {
      const Ramp ramp = fitter.fit(first, last);
      if (!best || ramp.misfit < best->misfit) best = ramp;
    }
  }
  return best;
}

double misfit_of_steps(std::span<const double> values, std::span<const size_t> places) {
  double misfit = 0;
  for (size_t i = 0, begin = 0; i <= places.size(); ++i) {
    const size_t end = i < places.size() ? places[i] : values.size();
    const auto part = values.subspan(begin, end - begin);
    const double level = mean(part);
    for (const double value : part) misfit += (value - level) * (value - level);
    begin = end;
  }
  return misfit;
}

}  // namespace mpibench::stats
