#include "program/profile/durations.hpp"

namespace mpibench::profile {

double Durations::without_waiting(int ranks, double expected, bool is_bound) const {
  const auto mean = [](const Bin& bin) { return bin.seconds / static_cast<double>(bin.count); };
  double all = 0;
  for (const Bin& bin : bins_) all += static_cast<double>(bin.count);
  // Where the ranks are late in turn, each is the last to come only once in so many calls.
  const double quick_calls = all * std::clamp(0.5 / ranks, 0.02, 0.1);
  double quick = 0, seen = 0;
  for (const Bin& bin : bins_) {
    if (seen < quick_calls && bin.count > 0) quick = mean(bin);
    seen += static_cast<double>(bin.count);
  }
  constexpr double cold_call = 3e-6;  // after computation, a call finds nothing in the cache
  const double usual_limit = std::max(3 * quick, 2 * expected);
  const double limit = is_bound ? std::min(usual_limit, 6 * expected + cold_call) : usual_limit;
  Bin typical;
  for (const Bin& bin : bins_) {
    if (bin.count > 0 && mean(bin) <= limit)
      typical = {typical.count + bin.count, typical.seconds + bin.seconds};
  }
  // If nearly all have waited, the few others say little.
  const bool are_enough = typical.count > 0 && static_cast<double>(typical.count) >= quick_calls;
  return all * (are_enough ? mean(typical) : expected);
}

}  // namespace mpibench::profile
