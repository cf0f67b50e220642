#include "race/schedule.hpp"

#include "support/random.hpp"

namespace mpibench::race {

std::vector<Turn> balanced_order(std::int64_t launches, std::uint64_t seed) {
  Random random(seed);
  std::vector<Turn> leaders;
  for (std::int64_t i = random.below(2); std::ssize(leaders) < launches; ++i) {
    leaders.push_back(i % 2 == 0 ? Turn::baseline : Turn::candidate);
  }
  random.shuffle(leaders);
  std::vector<Turn> order;
  for (const Turn leader : leaders) {
    order.push_back(leader);
    order.push_back(leader == Turn::baseline ? Turn::candidate : Turn::baseline);
  }
  return order;
}

}  // namespace mpibench::race
