#include "experiments/allreduce/swing_schedule.hpp"

#include <algorithm>
#include <numeric>

namespace mpibench::experiments {
namespace {

int peer_at(int rank, int step, int ranks) {
  int distance = 1;  // 1, -1, 3, -5, 11, ...
  for (int i = 0; i < step; ++i) distance = 1 - 2 * distance;
  return (rank + (rank % 2 == 0 ? distance : -distance) + ranks) % ranks;
}

/// The ranks that `rank` reaches from this step on: its own half first, then its peer's half.
std::vector<int> reach(int rank, int step, int ranks) {
  if ((1 << step) >= ranks) return {rank};
  std::vector<int> all = reach(rank, step + 1, ranks);
  const std::vector<int> through_peer = reach(peer_at(rank, step, ranks), step + 1, ranks);
  all.insert(all.end(), through_peer.begin(), through_peer.end());
  return all;
}

}  // namespace

std::vector<SwingStep> swing_schedule(int rank, int ranks, bool permuted) {
  std::vector<int> block_of(ranks);
  std::iota(block_of.begin(), block_of.end(), 0);
  if (permuted) {
    for (int block = 0; const int owner : reach(0, 0, ranks)) block_of[owner] = block++;
  }
  const auto blocks_behind = [&](int other, int step) {
    std::vector<int> blocks = reach(other, step + 1, ranks);
    for (int& block : blocks) block = block_of[block];
    std::ranges::sort(blocks);
    return blocks;
  };
  std::vector<SwingStep> steps;
  for (int step = 0; (1 << step) < ranks; ++step) {
    const int peer = peer_at(rank, step, ranks);
    steps.push_back({peer, blocks_behind(peer, step), blocks_behind(rank, step)});
  }
  return steps;
}

}  // namespace mpibench::experiments
