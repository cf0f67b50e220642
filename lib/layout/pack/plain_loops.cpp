#include "layout/pack/loop_options.hpp"
// The options have to come first.
#include "layout/pack/plain_loops.hpp"

#include <cstring>

namespace mpibench::layout {
namespace {

constexpr int64_t any_length = 0;

/// A place in the user's buffer and one in the packed buffer.
template <bool Packing>
struct Cursor {
  const std::byte* from;
  std::byte* to;

  Cursor moved(int64_t in_buffer, int64_t in_packed) const {
    return {from + (Packing ? in_buffer : in_packed), to + (Packing ? in_packed : in_buffer)};
  }
};

template <int64_t Bytes, bool Packing>
struct Loops {
  using At = Cursor<Packing>;
  using Loop = LoopNest::Loop;

  /// With a constant length, memcpy is no call: it compiles to the moves of `out[k] = in[i]`, and
  /// unlike those it is allowed at any alignment.
  static void copy(At at, int64_t bytes) {
    std::memcpy(at.to, at.from, Bytes == any_length ? bytes : Bytes);
  }

  template <class Body>
  static void each(Loop loop, At at, Body body) {
    for (int64_t left = loop.count; left > 0; --left) {
      body(at);
      at = at.moved(loop.stride, loop.packed_stride);
    }
  }

  /// Runs the innermost loop, within the two outer ones if the nest has any.
  template <bool Nested, class Innermost>
  static void run(const LoopNest& nest, At origin, Innermost innermost) {
    origin = origin.moved(nest.offset, nest.packed_offset);
    if constexpr (Nested) {
      each(nest.loops[0], origin, [&](At plane) { each(nest.loops[1], plane, innermost); });
    } else {
      innermost(origin);
    }
  }

  // Innermost loops are unrolled, as a compiler does where it knows the counts.
  template <bool Nested>
  static void strided(const LoopNest& nest, const std::byte* from, std::byte* to) {
    run<Nested>(nest, {from, to}, [loop = nest.loops[2], bytes = nest.block_bytes](At row) {
#pragma GCC unroll 4
      for (int64_t left = loop.count; left > 0; --left) {
        copy(row, bytes);
        row = row.moved(loop.stride, loop.packed_stride);
      }
    });
  }

  template <bool Nested>
  static void indexed(const LoopNest& nest, const std::byte* from, std::byte* to) {
    const int64_t packed_stride = nest.loops[2].packed_stride;
    run<Nested>(nest, {from, to}, [&, bytes = nest.block_bytes](At at) {
#pragma GCC unroll 4
      for (const int offset : nest.index) {
        copy(at.moved(offset, 0), bytes);
        at = at.moved(0, packed_stride);
      }
    });
  }

  static void ragged(const LoopNest& nest, const std::byte* from, std::byte* to) {
    const int64_t bytes = Bytes == any_length ? nest.block_bytes : Bytes;
    run<true>(nest, {from, to}, [&](At at) {
      const int* length = nest.lengths.data();
      for (const int offset : nest.index) {
        each({*length, bytes, bytes}, at.moved(offset, 0), [=](At block) { copy(block, bytes); });
        at = at.moved(0, *length++ * bytes);
      }
    });
  }

  static LoopNest::Copy choose(const LoopNest& nest) {
    const bool nested = nest.loops[1].count > 1;
    if (nest.index.empty()) return nested ? strided<true> : strided<false>;
    if (nest.lengths.empty()) return nested ? indexed<true> : indexed<false>;
    return ragged;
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
