#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace mpibench {

/// SplitMix64's finaliser: every input bit changes about half of the output bits.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// A content hash (FNV-1a, then mixed). Result files hold its values, so it must never change.
constexpr std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return mix(hash);
}

/// Seeded draws that are the same with every standard library, which <random>'s distributions and
/// std::shuffle are not. A seed in a scenario has to mean the same workload on every system.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }

  /// In [0, bound).
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(bound));
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Range>
  void shuffle(Range& range) {
    for (std::int64_t n = std::ssize(range); n > 1; --n) std::swap(range[n - 1], range[below(n)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace mpibench
