#pragma once

#include <cstddef>
#include <memory>

#include "layout/layout.hpp"

namespace mpibench::layout {

enum class Style;

/// Packs a normalised layout with kernels chosen for its blocks and for this CPU. Unpacking never
/// writes to a gap, and nothing outside the layout's true bounds is read.
class TunedPacker {
 public:
  explicit TunedPacker(const Layout& layout);

  void pack(const std::byte* buffer, std::byte* packed) const;
  void unpack(const std::byte* packed, std::byte* buffer) const;

  /// The message's bytes from `begin` up to `end`, which may cut through elements. `chunk` holds
  /// those bytes alone.
  void pack(const std::byte* buffer, std::byte* chunk, int64_t begin, int64_t end) const;
  void unpack(const std::byte* chunk, std::byte* buffer, int64_t begin, int64_t end) const;

  /// Tries each style on these buffers, and keeps the fastest for each direction. It takes some 40
  /// packs and unpacks, and leaves `buffer` as it was. With less `room` than the message it goes in
  /// chunks. Copies of this packer follow it.
  void tune(std::byte* buffer, std::byte* packed, int64_t room);
  void adopt(Style style);

  struct Step;

 private:
  std::shared_ptr<Step> root_;
};

}  // namespace mpibench::layout
