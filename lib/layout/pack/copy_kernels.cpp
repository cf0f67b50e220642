// Kernels that copy block by block, with the fewest and widest moves for the block's length.
// Highway compiles this file once for each instruction set.

#include "layout/pack/loop_options.hpp"
#include "layout/pack/targets.hpp"

#include <array>
#include <cstring>
#include <utility>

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
constexpr int64_t long_block = 512;

constexpr int batch = 4;
using Batch = std::array<std::byte*, batch>;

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

  /// Loads all before it stores any, so that no load has to wait for a store's address.
  static HWY_INLINE void copy(const Batch& from, const Batch& to,
                              int64_t) requires(Head <= 16 && Tail == 0) {
    std::byte held[batch][Head];
    for (int i = 0; i < batch; ++i) move<Head>(from[i], held[i]);
    for (int i = 0; i < batch; ++i) move<Head>(held[i], to[i]);
  }
};

/// A common length, with the tail's place known to the compiler.
template <int64_t Head, int64_t Tail>
struct Exactly {
  static constexpr int64_t longest = Head + Tail;

  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t) {
    Ends<Head, Tail>::copy(from, to, longest);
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
  static constexpr int64_t longest = Layout::max_bytes;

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

template <class Mover>
concept Batches = requires(Batch some) {
  Mover::copy(some, some, 0);
};

/// One block, or a batch of them.
template <class Mover, Direction Way, class Address>
HWY_INLINE void copy_block(const Address& buffer, const Address& packed, int64_t bytes) {
  Mover::copy(Way == packing ? buffer : packed, Way == packing ? packed : buffer, bytes);
}

/// `next_block` gives the addresses in the user's buffer, one by one.
template <class Mover, Direction Way, class Next>
HWY_INLINE void copy_blocks(Next next_block, std::byte* packed, const Items& items, int64_t bytes) {
  const int64_t step = items.packed_stride;
  int64_t left = items.count;
  if constexpr (Batches<Mover>) {
    // Side by side, a batch needs no addresses of its own, and may be stored as one vector.
    constexpr int64_t size = Mover::longest;
    for (; step == size && left >= batch; left -= batch, packed += batch * size) {
      copy_block<Mover, Way>(Batch{next_block(), next_block(), next_block(), next_block()},
                             Batch{packed, packed + size, packed + 2 * size, packed + 3 * size},
                             bytes);
    }
    for (; left >= batch; left -= batch, packed += batch * step) {
      copy_block<Mover, Way>(Batch{next_block(), next_block(), next_block(), next_block()},
                             Batch{packed, packed + step, packed + 2 * step, packed + 3 * step},
                             bytes);
    }
  } else if constexpr (Mover::longest <= 64) {
    constexpr int unrolled = Mover::longest <= 32 ? 4 : 2;
    for (; left >= unrolled; left -= unrolled) {
      for (int i = 0; i < unrolled; ++i, packed += step) {
        copy_block<Mover, Way>(next_block(), packed, bytes);
      }
    }
  }
  for (; left > 0; --left, packed += step) copy_block<Mover, Way>(next_block(), packed, bytes);
}

template <class Mover, Direction Way>
HWY_INLINE void strided(std::byte* buffer, std::byte* packed, const Items& items, int64_t bytes) {
  const auto next = [&buffer, stride = items.stride] {
    return std::exchange(buffer, buffer + stride);
  };
  copy_blocks<Mover, Way>(next, packed, items, bytes);
}

template <class Mover, Direction Way>
void rows(std::byte* buffer, std::byte* packed, const Items& outer, const Items& inner,
          int64_t bytes) {
  const auto [count, stride, packed_stride, offsets] = outer;
  const Items row{inner.count, inner.stride, Batches<Mover> ? Mover::longest : bytes};
  for (int64_t left = count; left > 0; --left, buffer += stride, packed += packed_stride) {
    strided<Mover, Way>(buffer, packed, row, bytes);
  }
}

template <class Mover, Direction Way>
void listed(std::byte* buffer, std::byte* packed, const Items& items, int64_t bytes) {
  const std::int32_t* offset = items.offsets;
  copy_blocks<Mover, Way>([&] { return buffer + *offset++; }, packed, items, bytes);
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
  return {strided<Mover, Way>, listed<Mover, Way>, rows<Mover, Way>, ragged<Way>};
}

template <Direction Way>
CopyKernels for_length(int64_t bytes) {
  if (bytes == 12) return first_fit<Way, Exactly<8, 4>>(bytes);   // a point of three floats
  if (bytes == 24) return first_fit<Way, Exactly<16, 8>>(bytes);  // or of three doubles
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
