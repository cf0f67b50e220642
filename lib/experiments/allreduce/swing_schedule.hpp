#pragma once

#include <vector>

namespace mpibench::experiments {

/// One step of Swing's reduce-scatter: whom a rank meets, and the blocks that change hands, in
/// ascending order. The allgather takes the steps backwards.
struct SwingStep {
  int peer;
  std::vector<int> given;
  std::vector<int> kept;
};

/// `ranks` is a power of two. Block i ends up on rank i; or, if `permuted`, the blocks are numbered
/// so that every part is contiguous.
std::vector<SwingStep> swing_schedule(int rank, int ranks, bool permuted);

}  // namespace mpibench::experiments
