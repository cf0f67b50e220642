#include "layout/pack/plain_loops.hpp"

#include <cstring>

namespace mpibench::layout {
namespace {

constexpr int64_t any_length = 0;

/// With a constant length, memcpy is no call: it compiles to the moves of `out[k] = in[i]`, and
/// unlike those it is allowed at any alignment.
template <int64_t Bytes, bool Packing>
struct Loops {
  static void copy(const std::byte* from, std::byte* to, int64_t at, int64_t packed_at,
                   int64_t bytes) {
    std::memcpy(to + (Packing ? packed_at : at), from + (Packing ? at : packed_at),
                Bytes == any_length ? bytes : Bytes);
  }

  template <class Inner>
  static void outer_loops(const LoopNest& nest, Inner inner) {
    const LoopNest::Loop planes = nest.loops[0];
    const LoopNest::Loop rows = nest.loops[1];
    const int64_t offset = nest.offset;
    const int64_t packed_offset = nest.packed_offset;
    for (int64_t k = 0; k < planes.count; ++k) {
      for (int64_t j = 0; j < rows.count; ++j) {
        inner(offset + k * planes.stride + j * rows.stride,
              packed_offset + k * planes.packed_stride + j * rows.packed_stride);
      }
    }
  }

  static void strided(const LoopNest& nest, const std::byte* from, std::byte* to) {
    const LoopNest::Loop loop = nest.loops[2];
    const int64_t bytes = nest.block_bytes;
    outer_loops(nest, [=](int64_t at, int64_t packed_at) {
      for (int64_t i = 0; i < loop.count; ++i) {
        copy(from, to, at + i * loop.stride, packed_at + i * loop.packed_stride, bytes);
      }
    });
  }

  static void indexed(const LoopNest& nest, const std::byte* from, std::byte* to) {
    const LoopNest::Loop loop = nest.loops[2];
    const int64_t bytes = nest.block_bytes;
    const int* index = nest.index.data();
    outer_loops(nest, [=](int64_t at, int64_t packed_at) {
      for (int64_t i = 0; i < loop.count; ++i) {
        copy(from, to, at + index[i], packed_at + i * loop.packed_stride, bytes);
      }
    });
  }

  static void ragged(const LoopNest& nest, const std::byte* from, std::byte* to) {
    const int64_t count = nest.loops[2].count;
    const int64_t bytes = Bytes == any_length ? nest.block_bytes : Bytes;
    const int* index = nest.index.data();
    const int* lengths = nest.lengths.data();
    outer_loops(nest, [=](int64_t at, int64_t packed_at) {
      for (int64_t i = 0; i < count; ++i) {
        const int64_t first = at + index[i];
        const int64_t end = first + lengths[i] * bytes;
        for (int64_t next = first; next < end; next += bytes, packed_at += bytes) {
          copy(from, to, next, packed_at, bytes);
        }
      }
    });
  }

  static LoopNest::Copy choose(const LoopNest& nest) {
    if (nest.index.empty()) return strided;
    return nest.lengths.empty() ? indexed : ragged;
  }
};

template <int64_t Bytes, int64_t... Others>
void choose_among(LoopNest& nest) {
  if constexpr (Bytes != any_length) {
    if (nest.block_bytes != Bytes) return choose_among<Others...>(nest);
  }
  nest.pack = Loops<Bytes, true>::choose(nest);
  nest.unpack = Loops<Bytes, false>::choose(nest);
}

}  // namespace

void choose_loops(LoopNest& nest) {
  // One to eight elements of each type. Compilers turn a loop over a longer block into a call too.
  choose_among<1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 96, 112,
               128, any_length>(nest);
}

}  // namespace mpibench::layout
