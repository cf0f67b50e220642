// The kernels of the styles that a packer takes only after a trial. Highway compiles this file once
// for each instruction set.

#include "layout/pack/loop_options.hpp"
#include "layout/pack/targets.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "layout/pack/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layout/pack/style_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h has to come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpibench::layout::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t line = 64;

template <int64_t Bytes>
struct Known {
  static HWY_INLINE int64_t length(int64_t) { return Bytes; }
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t) {
    std::memcpy(to, from, Bytes);
  }
};

struct Unknown {
  static HWY_INLINE int64_t length(int64_t bytes) { return bytes; }
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

/// For blocks of at least `Width` bytes. No store but the first and the last crosses a line.
template <int64_t Width>
struct Aligned : Unknown {
  static HWY_INLINE void move(const std::byte* from, std::byte* to) {
    const hn::CappedTag<uint8_t, Width> d;
    for (size_t i = 0; i < Width; i += hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from) + i), d,
                 reinterpret_cast<uint8_t*>(to) + i);
    }
  }
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    move(from, to);
    int64_t i = Width - static_cast<int64_t>(reinterpret_cast<uintptr_t>(to) % Width);
    for (; i < bytes - 2 * Width; i += 2 * Width)
      move(from + i, to + i), move(from + i + Width, to + i + Width);
    if (i < bytes - Width) move(from + i, to + i);
    move(from + bytes - Width, to + bytes - Width);
  }
};

template <class Mover, Direction Way, bool Prefetches = false>
struct Loops {
  static HWY_INLINE void copy(std::byte* block, std::byte* packed, int64_t bytes) {
    Mover::copy(Way == packing ? block : packed, Way == packing ? packed : block, bytes);
  }

  /// The CPU's own prefetcher takes over within a long block.
  static HWY_INLINE void prefetch(const std::byte* block, int64_t bytes) {
    if constexpr (Prefetches) {
      for (int64_t i = 0; i < std::min<int64_t>(bytes, 16 * line); i += line)
        __builtin_prefetch(block + i, Way == unpacking);
      if (bytes > 8) __builtin_prefetch(block + bytes - 1, Way == unpacking);
    }
  }

  static HWY_INLINE int64_t blocks_ahead(int64_t bytes) {
    return std::max<int64_t>(12 * line / (bytes + line - 4), 1);
  }

  static HWY_INLINE void strided(std::byte* buffer, std::byte* packed, const Items& items,
                                 int64_t any_bytes) {
    const auto [count, stride, packed_stride, offsets] = items;
    const int64_t bytes = Mover::length(any_bytes),
                  ahead = Prefetches ? blocks_ahead(bytes) * stride : 0;
#pragma GCC unroll 4
    for (int64_t left = count; left > 0; --left, buffer += stride, packed += packed_stride) {
      prefetch(buffer + ahead, bytes);
      copy(buffer, packed, bytes);
    }
  }

  static void listed(std::byte* buffer, std::byte* packed, const Items& items, int64_t any_bytes) {
    const auto [count, stride, packed_stride, offsets] = items;
    const int64_t bytes = Mover::length(any_bytes),
                  ahead = Prefetches ? 2 * blocks_ahead(bytes) : 0;
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i < count - ahead; ++i, packed += packed_stride) {
      prefetch(buffer + offsets[i + ahead], bytes <= 16 ? 1 : bytes);
      copy(buffer + offsets[i], packed, bytes);
    }
    for (; i < count; ++i, packed += packed_stride) copy(buffer + offsets[i], packed, bytes);
  }

  static void rows(std::byte* buffer, std::byte* packed, const Items& outer, const Items& inner,
                   int64_t bytes) {
    const auto [count, stride, packed_stride, offsets] = outer;
    const Items row{inner.count, inner.stride, Mover::length(bytes)};
    for (int64_t left = count; left > 0; --left, buffer += stride, packed += packed_stride)
      strided(buffer, packed, row, bytes);
  }

  static constexpr CopyKernels kernels{strided, listed, rows};
};

template <Direction Way, bool Prefetches, int64_t Bytes, int64_t... Others>
CopyKernels known_length(int64_t bytes) {
  if (bytes == Bytes) return Loops<Known<Bytes>, Way, Prefetches>::kernels;
  if constexpr (sizeof...(Others) > 0) return known_length<Way, Prefetches, Others...>(bytes);
  if (bytes >= line && Prefetches) return Loops<Aligned<line>, Way, true>::kernels;
  return Loops<Unknown, Way, Prefetches>::kernels;
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

/// For blocks of up to `Width` bytes.
template <int64_t Width>
struct Masked : Unknown {
  static HWY_INLINE void copy(const std::byte* from, std::byte* to, int64_t bytes) {
    const uint64_t mask = ~uint64_t{0} >> (64 - bytes);
    if constexpr (Width == 16) _mm_mask_storeu_epi8(to, mask, _mm_maskz_loadu_epi8(mask, from));
    if constexpr (Width == 32)
      _mm256_mask_storeu_epi8(to, mask, _mm256_maskz_loadu_epi8(mask, from));
    if constexpr (Width == 64)
      _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
  }
};

/// Index lists of 4 or 8 bytes, a vector at a time.
template <int64_t Bytes, Direction Way>
void gather_or_scatter(std::byte* buffer, std::byte* packed, const Items& items, int64_t) {
  constexpr int64_t lanes = line / Bytes;
  Items rest = items;
  for (; rest.packed_stride == Bytes && rest.count >= lanes;
       rest.count -= lanes, rest.offsets += lanes, packed += line) {
    const __m512i zero = _mm512_setzero_si512();
    if constexpr (Bytes == 4) {
      const __m512i at = _mm512_loadu_si512(rest.offsets);
      if (Way == packing)
        _mm512_storeu_si512(packed, _mm512_mask_i32gather_epi32(zero, -1, at, buffer, 1));
      if (Way == unpacking) _mm512_i32scatter_epi32(buffer, at, _mm512_loadu_si512(packed), 1);
    } else {
      const __m256i at = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(rest.offsets));
      if (Way == packing)
        _mm512_storeu_si512(packed, _mm512_mask_i32gather_epi64(zero, -1, at, buffer, 1));
      if (Way == unpacking) _mm512_i32scatter_epi64(buffer, at, _mm512_loadu_si512(packed), 1);
    }
  }
  Loops<Known<Bytes>, Way>::listed(buffer, packed, rest, Bytes);
}

template <Direction Way>
CopyKernels for_short_blocks(int64_t bytes, Style style) {
  if (style == Style::gathering && bytes == 4) return {.listed = gather_or_scatter<4, Way>};
  if (style == Style::gathering && bytes == 8) return {.listed = gather_or_scatter<8, Way>};
  if (std::has_single_bit(static_cast<uint64_t>(bytes))) return {};
  if (bytes <= 16) return Loops<Masked<16>, Way>::kernels;
  return bytes <= 32 ? Loops<Masked<32>, Way>::kernels : Loops<Masked<64>, Way>::kernels;
}

#else

template <Direction Way>
CopyKernels for_short_blocks(int64_t, Style) {
  return {};
}

#endif

template <Direction Way>
CopyKernels for_style(int64_t bytes, Style style) {
  if (style == Style::prefetching)
    return known_length<Way, true, 4, 8, 12, 16, 24, 32, 40, 48>(bytes);
  if (style == Style::plain) return known_length<Way, false, 4, 8, 12, 16, 24, 32, 40, 48>(bytes);
  if (bytes <= line) return for_short_blocks<Way>(bytes, style);
  return style == Style::wide ? Loops<Aligned<line>, Way>::kernels
                              : Loops<Aligned<line / 2>, Way>::kernels;
}

}  // namespace

CopyKernels choose_style_kernels(Direction direction, int64_t bytes, Style style) {
  return direction == packing ? for_style<packing>(bytes, style)
                              : for_style<unpacking>(bytes, style);
}

}  // namespace mpibench::layout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpibench::layout {

HWY_EXPORT(choose_style_kernels);

CopyKernels copy_kernels(Direction direction, int64_t block_bytes, Style style) {
  CopyKernels kernels = copy_kernels(direction, block_bytes);
  if (style == Style::usual || block_bytes == 0) return kernels;
  const CopyKernels own = HWY_DYNAMIC_DISPATCH(choose_style_kernels)(direction, block_bytes, style);
  if (own.strided != nullptr) kernels.strided = own.strided, kernels.rows = own.rows;
  if (own.listed != nullptr) kernels.listed = own.listed;
  return kernels;
}

}  // namespace mpibench::layout
#endif
