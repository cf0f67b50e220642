// Kernels that copy block by block, with the fewest and widest moves for the block's length.
// Highway compiles this file once for each instruction set.

#include "layout/pack/targets.hpp"

#include <cstring>

#include "layout/pack/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layout/pack/copy_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h has to come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpibench::layout::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// From here on the C library's memcpy, which aligns its stores, repays its call.
constexpr int64_t long_block = 2048;

template <int64_t Bytes>
HWY_INLINE void move(const std::byte* from, std::byte* to) {
  if constexpr (Bytes < 16 || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128) {
    std::memcpy(to, from, Bytes);
  } else {
    const hn::CappedTag<uint8_t, Bytes> d;
    for (size_t i = 0; i < Bytes; i += hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from) + i), d,
                 reinterpret_cast<uint8_t*>(to) + i);
    }
  }
}

/// A block's first `Head` bytes and its last `Tail`, which may overlap them.
template <int64_t Head, int64_t Tail = 0>
struct Ends {
  // Where the head alone covers the length, a mover without a tail takes over.
  static constexpr int64_t longest = Head + Tail - (Tail == Head && Head <= 16 ? 1 : 0);

  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    move<Head>(from, to);
    if constexpr (Tail > 0) move<Tail>(from + bytes - Tail, to + bytes - Tail);
  }
};

struct VectorLoop {
  static constexpr int64_t longest = long_block;

  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    for (int64_t i = 0; i < bytes - 64; i += 64) move<64>(from + i, to + i);
    move<64>(from + bytes - 64, to + bytes - 64);
  }
};

struct LibraryCall {
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

struct AnyLength {
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    if (bytes > long_block) return LibraryCall::copy(from, to, bytes);
    if (bytes > 64) return VectorLoop::copy(from, to, bytes);
    if (bytes > 32) return Ends<32, 32>::copy(from, to, bytes);
    if (bytes > 16) return Ends<16, 16>::copy(from, to, bytes);
    if (bytes >= 8) return Ends<8, 8>::copy(from, to, bytes);
    if (bytes >= 4) return Ends<4, 4>::copy(from, to, bytes);
    if (bytes >= 2) return Ends<2, 2>::copy(from, to, bytes);
    Ends<1>::copy(from, to, bytes);
  }
};

template <class Mover, Direction Way>
HWY_INLINE void copy_block(std::byte* buffer, std::byte* packed, int64_t bytes) {
  if constexpr (Way == packing) {
    Mover::copy(buffer, packed, bytes);
  } else {
    Mover::copy(packed, buffer, bytes);
  }
}

template <class Mover, Direction Way>
void strided(std::byte* buffer, std::byte* packed, const Items& items, int64_t bytes) {
  const auto [count, stride, packed_stride, offsets] = items;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    copy_block<Mover, Way>(buffer + i * stride, packed + i * packed_stride, bytes);
  }
}

template <class Mover, Direction Way>
void listed(std::byte* buffer, std::byte* packed, const Items& items, int64_t bytes) {
  const auto [count, stride, packed_stride, offsets] = items;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    copy_block<Mover, Way>(buffer + offsets[i], packed + i * packed_stride, bytes);
  }
}

template <Direction Way>
void ragged(std::byte* buffer, std::byte* packed, const RaggedBlocks& blocks) {
  const auto [count, offsets, starts] = blocks;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t bytes = starts[i + 1] - starts[i];
    copy_block<AnyLength, Way>(buffer + offsets[i], packed, bytes);
    packed += bytes;
  }
}

/// The kernels of the first mover that covers the block.
template <Direction Way, class Mover, class... Longer>
CopyKernels first_fit(int64_t bytes) {
  if constexpr (sizeof...(Longer) > 0) {
    if (bytes > Mover::longest) return first_fit<Way, Longer...>(bytes);
  }
  return {strided<Mover, Way>, listed<Mover, Way>, ragged<Way>};
}

template <Direction Way>
CopyKernels for_length(int64_t bytes) {
  return first_fit<Way, Ends<1>, Ends<2>, Ends<2, 1>, Ends<4>, Ends<4, 4>, Ends<8>, Ends<8, 4>,
                   Ends<8, 8>, Ends<16>, Ends<16, 8>, Ends<16, 16>, Ends<32>, Ends<32, 8>,
                   Ends<32, 16>, Ends<32, 32>, Ends<64, 32>, VectorLoop, LibraryCall>(bytes);
}

}  // namespace

CopyKernels choose_copy_kernels(Direction direction, int64_t bytes) {
  return direction == packing ? for_length<packing>(bytes) : for_length<unpacking>(bytes);
}

}  // namespace mpibench::layout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpibench::layout {

HWY_EXPORT(choose_copy_kernels);

CopyKernels copy_kernels(Direction direction, int64_t block_bytes) {
  return HWY_DYNAMIC_DISPATCH(choose_copy_kernels)(direction, block_bytes);
}

}  // namespace mpibench::layout
#endif
