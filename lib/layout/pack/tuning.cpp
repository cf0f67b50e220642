#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "layout/pack/step.hpp"

namespace mpibench::layout {

namespace {

using Clock = std::chrono::steady_clock;

/// Of a longer message, its start stands for the rest.
constexpr int64_t most_bytes = 16 << 20;
constexpr int fewest_rounds = 3, most_rounds = 7;
constexpr double budget_seconds = 0.03;
/// The clock can't tell styles apart in a shorter time, and repeats would cost more than they gain.
constexpr double least_trial_seconds = 150e-9;
/// The usual style suffers least where the data lies otherwise than in the trial.
constexpr double least_gain = 1.02;

template <class Copy>
double seconds_of(const Copy& copy) {
  const auto start = Clock::now();
  copy();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// By each style's best time, since noise only adds.
template <class Copy>
void keep_fastest(TunedPacker::Step& root, Direction way, const Copy& copy) {
  copy();
  if (std::min(seconds_of(copy), seconds_of(copy)) < least_trial_seconds) return;
  std::array<double, all_styles.size()> best{};
  best.fill(HUGE_VAL);
  double spent = 0;
  for (int round = 0; round < (spent < budget_seconds ? most_rounds : fewest_rounds); ++round) {
    for (size_t i = 0; i < all_styles.size(); ++i) {
      root.adopt(way, all_styles[i]);
      const double seconds = seconds_of(copy);
      best[i] = std::min(best[i], seconds / (i == 0 ? least_gain : 1));
      spent += seconds;
    }
  }
  root.adopt(way, all_styles[std::ranges::min_element(best) - best.begin()]);
}

}  // namespace

void TunedPacker::adopt(Style style) {
  for (const Direction way : {packing, unpacking}) root_->adopt(way, style);
}

void TunedPacker::tune(std::byte* buffer, std::byte* packed, int64_t room) {
  const int64_t size = root_->size, tried = std::min({size, room, most_bytes});
  if (tried <= 0) return;
  if (tried == size) {
    keep_fastest(*root_, packing, [&] { pack(buffer, packed); });
    keep_fastest(*root_, unpacking, [&] { unpack(packed, buffer); });
    return;
  }
  // Only one chunk is at hand to be put back, so each trial does both, on the whole stretch.
  const auto there_and_back = [&] {
    for (int64_t begin = 0; begin < std::min(size, most_bytes); begin += tried) {
      pack(buffer, packed, begin, std::min(begin + tried, size));
      unpack(packed, buffer, begin, std::min(begin + tried, size));
    }
  };
  for (const Direction way : {packing, unpacking}) keep_fastest(*root_, way, there_and_back);
}

}  // namespace mpibench::layout
