#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "layout/pack/shuffle.hpp"

namespace mpibench::layout {

/// Where `count` items lie in the user's buffer and in the packed one.
struct Items {
  int64_t count = 1;
  int64_t stride = 0;
  int64_t packed_stride = 0;
  const std::int32_t* offsets = nullptr;  // if given, they replace the stride
};

/// Blocks that differ in length, packed one behind the other.
struct RaggedBlocks {
  int64_t count;
  const int64_t* offsets;
  const int64_t* starts;  // in the packed buffer, and the end of the last
};

/// Copies in one direction. None touches a byte outside the blocks.
struct CopyKernels {
  using Blocks = void (*)(std::byte* buffer, std::byte* packed, const Items&, int64_t bytes);

  Blocks strided = nullptr;
  Blocks listed = nullptr;
  /// Two strided loops, with no call between one short row and the next.
  void (*rows)(std::byte* buffer, std::byte* packed, const Items& rows, const Items& row,
               int64_t bytes) = nullptr;
  void (*ragged)(std::byte* buffer, std::byte* packed, const RaggedBlocks&) = nullptr;
};

/// Copies several short items with each instruction, and returns how many it has done; the caller
/// does the rest. Packing may read the gaps between items, but nothing behind the last.
using VectorKernel = int64_t (*)(std::byte* buffer, std::byte* packed, const Items&,
                                 const Shuffle&);

enum Direction { packing, unpacking };

/// Ways to copy, of which only a trial can tell the best: that depends on the CPU, and on which of
/// its caches holds the data.
enum class Style {
  usual,
  /// Asks for the user's buffer well ahead, so that misses overlap, those of stores too.
  prefetching,
  /// One block after the other, with the moves that a compiler would choose.
  plain,
  /// One masked move for a short block, and aligned stores of whole lines for a long one.
  wide,
  /// Gathers and scatters for an index list, and aligned stores of half lines for a long block.
  gathering,
};
inline constexpr std::array all_styles{Style::usual, Style::prefetching, Style::plain, Style::wide,
                                       Style::gathering};

// These choose for the current instruction set.

CopyKernels copy_kernels(Direction direction, int64_t block_bytes);
/// The usual ones, where the style has none for this length.
CopyKernels copy_kernels(Direction direction, int64_t block_bytes, Style style);

/// Null if the instruction set has nothing better than copying block by block.
VectorKernel strided_kernel(Direction direction, int64_t block_bytes, int64_t stride);
/// Packs by a Shuffle. Null if the instruction set has no such instruction.
VectorKernel shuffle_kernel(int windows);

/// Those that were compiled and that this CPU has, best first.
std::vector<std::string> instruction_sets();
/// The best, unless another was chosen.
std::string instruction_set();
/// One of `instruction_sets`, for the packers that are made from now on.
void use_instruction_set(const std::string& name);

}  // namespace mpibench::layout
