// Kernels that move several short blocks with each instruction. Highway compiles this file once
// for each instruction set.

#include "layout/pack/targets.hpp"

#include <algorithm>
#include <array>

#include "layout/pack/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layout/pack/vector_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h has to come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpibench::layout::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

VectorKernel choose_strided_kernel(Direction, int64_t, int64_t) { return nullptr; }
VectorKernel choose_shuffle_kernel(int) { return nullptr; }

#else
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Elsewhere a masked store is slow, or is emulated by writing the gaps back.
constexpr bool has_masked_stores = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

/// Every `Step`-th lane of the `Step` vectors at `from`, which need not be aligned even for a lane.
template <int Step, class D>
HWY_INLINE hn::Vec<D> load_every(D d, const std::byte* from) {
  const hn::Repartition<uint8_t, D> bytes;
  if constexpr (Step == 1) {
    return hn::BitCast(d, hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(from)));
  } else {
    return hn::ConcatEven(d, load_every<Step / 2>(d, from + Step / 2 * hn::Lanes(bytes)),
                          load_every<Step / 2>(d, from));
  }
}

template <class Lane, int Step>
int64_t pack_every(std::byte* buffer, std::byte* packed, const Items& items, const Shuffle&) {
  const hn::ScalableTag<Lane> d;
  const hn::ScalableTag<uint8_t> bytes;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t end = (items.count - 1) / lanes * lanes;  // the last item has no gap to read
#pragma GCC unroll 2
  for (int64_t i = 0; i < end; i += lanes) {
    const auto kept = load_every<Step>(d, buffer + i * Step * sizeof(Lane));
    hn::StoreU(hn::BitCast(bytes, kept), bytes,
               reinterpret_cast<uint8_t*>(packed) + i * sizeof(Lane));
  }
  return end;
}

/// Widens each lane to twice its size, and stores the low halves alone.
template <class Lane>
int64_t unpack_every_second(std::byte* buffer, std::byte* packed, const Items& items,
                            const Shuffle&) {
  const hn::ScalableTag<Lane> d;
  const hn::RepartitionToWide<decltype(d)> wide;
  const hn::Rebind<Lane, decltype(wide)> half;
  const auto even = hn::Eq(hn::And(hn::Iota(d, 0), hn::Set(d, 1)), hn::Zero(d));
  const auto lanes = static_cast<int64_t>(hn::Lanes(wide));
  const int64_t end = (items.count - 1) / lanes * lanes;
  for (int64_t i = 0; i < end; i += lanes) {
    const auto spread = hn::PromoteTo(wide, load_every<1>(half, packed + i * sizeof(Lane)));
    hn::BlendedStore(hn::BitCast(d, spread), even, d, reinterpret_cast<Lane*>(buffer) + 2 * i);
  }
  return end;
}

/// One vector of the period, in each of `periods`. Its shuffles stay in registers.
template <int Windows>
HWY_INLINE void shuffle_periods(const Shuffle::Window* first, const std::byte* buffer,
                                int64_t stride, std::byte* packed, int64_t packed_stride,
                                int64_t periods) {
  const hn::Full128<uint8_t> d;
  std::array<Shuffle::Window, Windows> windows;
  std::copy_n(first, Windows, windows.begin());
  for (; periods > 0; --periods, buffer += stride, packed += packed_stride) {
    auto gathered = hn::Zero(d);
#pragma GCC unroll 8
    for (const Shuffle::Window& window : windows) {
      const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(buffer) + window.offset);
      gathered = hn::Or(gathered, hn::TableLookupBytesOr0(bytes, hn::LoadU(d, window.take.data())));
    }
    hn::StoreU(gathered, d, reinterpret_cast<uint8_t*>(packed));
  }
}

template <int Windows>
int64_t pack_shuffled(std::byte* buffer, std::byte* packed, const Items& items,
                      const Shuffle& shuffle) {
  const int64_t stride = shuffle.items * items.stride;
  const int64_t packed_stride = shuffle.items * items.packed_stride;
  const int64_t periods = std::max<int64_t>(items.count - shuffle.spare_items, 0) / shuffle.items;
  const int64_t vectors = packed_stride / Shuffle::width;
  const int64_t tile = vectors == 1 ? periods : 32;  // what is read again stays in L1
  for (int64_t first = 0; first < periods; first += tile) {
    for (int64_t i = 0; i < vectors; ++i) {
      shuffle_periods<Windows>(&shuffle.plan[i * Windows], buffer + first * stride, stride,
                               packed + first * packed_stride + i * Shuffle::width, packed_stride,
                               std::min(tile, periods - first));
    }
  }
  return periods * shuffle.items;
}

template <class Lane>
VectorKernel for_lane(Direction direction, int64_t stride) {
  constexpr int64_t bytes = sizeof(Lane);
  if (direction == packing) {
    if (stride == 2 * bytes) return pack_every<Lane, 2>;
    if (stride == 4 * bytes && bytes < 8) return pack_every<Lane, 4>;
  } else if constexpr (has_masked_stores && bytes < 8) {
    if (stride == 2 * bytes) return unpack_every_second<Lane>;
  }
  return nullptr;
}

}  // namespace

VectorKernel choose_strided_kernel(Direction direction, int64_t bytes, int64_t stride) {
  if (bytes == 1) return for_lane<uint8_t>(direction, stride);
  if (bytes == 2) return for_lane<uint16_t>(direction, stride);
  if (bytes == 4) return for_lane<uint32_t>(direction, stride);
  if (bytes == 8) return for_lane<uint64_t>(direction, stride);
  return nullptr;
}

VectorKernel choose_shuffle_kernel(int windows) {
  constexpr std::array<VectorKernel, Shuffle::most_windows> kernels{
      pack_shuffled<1>, pack_shuffled<2>, pack_shuffled<3>, pack_shuffled<4>,
      pack_shuffled<5>, pack_shuffled<6>, pack_shuffled<7>, pack_shuffled<8>};
  return kernels.at(windows - 1);
}

#endif

}  // namespace mpibench::layout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpibench::layout {

HWY_EXPORT(choose_strided_kernel);
HWY_EXPORT(choose_shuffle_kernel);

VectorKernel strided_kernel(Direction direction, int64_t block_bytes, int64_t stride) {
  return HWY_DYNAMIC_DISPATCH(choose_strided_kernel)(direction, block_bytes, stride);
}

VectorKernel shuffle_kernel(int windows) {
  return HWY_DYNAMIC_DISPATCH(choose_shuffle_kernel)(windows);
}

}  // namespace mpibench::layout
#endif
