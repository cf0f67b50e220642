#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// Tells the time in which calls move data from the time in which they wait for another rank.

namespace mpibench::profile {

/// How long a contiguous message takes between the first rank and the last.
struct Network {
  double latency = 0, seconds_per_byte = 0;

  double seconds_for(double messages, double bytes) const {
    return messages * latency + bytes * seconds_per_byte;
  }
};

/// A histogram of the times of like calls, with a bin for each power of two.
class Durations {
 public:
  void add(double seconds) {
    constexpr int exponent_of_30_ns = 1023 - 25;
    const auto exponent = static_cast<int>(std::bit_cast<std::uint64_t>(seconds) >> 52);
    Bin& bin = bins_[std::clamp(exponent - exponent_of_30_ns, 0, bin_count - 1)];
    ++bin.count;
    bin.seconds += seconds;
  }

  /// What the calls would have taken without waiting. One that takes much longer than the quick
  /// ones has waited, and counts as a typical one. `expected` is the network's time for one, and
  /// `is_bound` says that a call needs no more than a few times that, though all may be slower.
  double without_waiting(int ranks, double expected, bool is_bound) const;

 private:
  struct Bin {
    std::int64_t count = 0;
    double seconds = 0;
  };
  static constexpr int bin_count = 28;

  std::array<Bin, bin_count> bins_{};
};

}  // namespace mpibench::profile
