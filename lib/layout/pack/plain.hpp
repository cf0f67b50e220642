#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "layout/layout.hpp"
#include "layout/pattern.hpp"

namespace mpibench::layout {

/// The loops around one struct member's blocks, as a user would write them.
struct LoopNest {
  struct Loop {
    int64_t count = 1;
    int64_t stride = 0;
    int64_t packed_stride = 0;
  };
  using Copy = void (*)(const LoopNest&, const std::byte* from, std::byte* to);

  int64_t offset = 0;
  int64_t packed_offset = 0;
  int64_t block_bytes = 0;
  std::array<Loop, 3> loops;  // outermost first
  std::vector<int> index;     // if there is one, the innermost loop goes through it
  std::vector<int> lengths;   // in blocks, if the index's entries differ in length
  Copy pack = nullptr;
  Copy unpack = nullptr;
};

/// Packs with the plain loops that a user would write: up to three strided levels, or an index list
/// within two, run for each struct member. The compiler knows the length of a short block.
class PlainPacker {
 public:
  explicit PlainPacker(const Layout& layout);

  /// Whether the layout fits no such loops, so that each block is a memcpy from a list.
  bool uses_block_list() const { return !blocks_.empty(); }
  /// The same without building the list, which may be long.
  static bool needs_block_list(const Layout& layout);

  void pack(const std::byte* buffer, std::byte* packed) const;
  void unpack(const std::byte* packed, std::byte* buffer) const;

 private:
  std::vector<LoopNest> nests_;
  std::vector<Block> blocks_;
};

}  // namespace mpibench::layout
