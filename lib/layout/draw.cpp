#include "layout/draw.hpp"

#include <array>
#include <bit>
#include <utility>

#include "support/checked.hpp"
#include "support/random.hpp"

namespace mpibench::layout {

// A Feistel network permutes the numbers below a power of four, and applying it again until the
// result is below `among` permutes those. Unlike a shuffle, it needs no memory for the slots.
std::vector<int64_t> draw_distinct(int64_t count, int64_t among, uint64_t seed) {
  const auto limit = static_cast<uint64_t>(among);
  const int half_bits = (static_cast<int>(std::bit_width(limit)) + 1) / 2;
  const uint64_t half_mask = (uint64_t{1} << half_bits) - 1;
  Random random(seed);
  std::array<uint64_t, 4> keys{};
  for (uint64_t& key : keys) key = random.next();

  const auto permute = [&](uint64_t number) {
    uint64_t high = number >> half_bits;
    uint64_t low = number & half_mask;
    for (const uint64_t key : keys) high = std::exchange(low, high ^ (mix(low ^ key) & half_mask));
    return high << half_bits | low;
  };
  std::vector<int64_t> drawn(count);
  for (int64_t i = 0; i < count; ++i) {
    uint64_t number = permute(i);
    while (number >= limit) number = permute(number);
    drawn[i] = static_cast<int64_t>(number);
  }
  return drawn;
}

}  // namespace mpibench::layout
