#include "layout/pack/step.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

constexpr int64_t most_record_runs = 12;
constexpr int64_t most_record_bytes = 1024;

/// Has no items unless one shuffle replaces at least two moves.
Shuffle shuffle_for(const Pattern& strided) {
  const Pattern& item = strided.item();
  const int64_t span = item.bounds.upper;
  if (item.bounds.lower != 0 || span > Shuffle::window || item.size > span ||
      strided.stride < span) {
    return {};
  }
  Shuffle shuffle{.items = (Shuffle::window - span) / strided.stride + 1};
  int moves = 0;
  size_t next = 0;
  for (int64_t i = 0; i < shuffle.items; ++i) {
    for_each_run(item, i * strided.stride, [&](int64_t offset, int64_t bytes) {
      moves += std::has_single_bit(static_cast<uint64_t>(bytes)) ? 1 : 2;
      for (int64_t byte = 0; byte < bytes; ++byte) {
        shuffle.sources.at(next++) = static_cast<std::uint8_t>(offset + byte);
      }
    });
  }
  return moves >= 2 ? shuffle : Shuffle{};
}

void choose_vector_kernels(const Pattern& strided, TunedPacker::Step& step) {
  if (strided.item().kind == Kind::run) {
    for (const Direction way : {packing, unpacking}) {
      step.vector[way] = strided_kernel(way, strided.item().size, strided.stride);
    }
  }
  if (step.vector[packing] != nullptr) return;
  step.shuffle = shuffle_for(strided);
  if (step.shuffle.items > 0) step.vector[packing] = shuffle_kernel();
}

}  // namespace

TunedPacker::Step::Step(Pattern pattern)
    : kind(pattern.kind),
      offset(pattern.offset),
      size(pattern.size),
      count(pattern.count),
      stride(pattern.stride),
      is_record(pattern.runs <= most_record_runs && pattern.size <= most_record_bytes &&
                kind != Kind::ragged) {
  if (kind == Kind::listed && !std::ranges::all_of(pattern.offsets, std::in_range<int, int64_t>)) {
    kind = Kind::ragged;  // whose offsets have 64 bits
    stride = pattern.item().size;
    pattern.counts.assign(count, 1);
    is_record = false;
  }
  switch (kind) {
    case Kind::run:
      copy = {copy_kernels(packing, size), copy_kernels(unpacking, size)};
      break;
    case Kind::strided:
      choose_vector_kernels(pattern, *this);
      break;
    case Kind::listed:
      index.assign(pattern.offsets.begin(), pattern.offsets.end());
      break;
    case Kind::ragged:
      offsets = std::move(pattern.offsets);
      starts = {0};
      for (const int64_t n : pattern.counts)
        starts.push_back(starts.back() + n * pattern.item().size);
      break;
    case Kind::sequence:
      count = std::ssize(pattern.parts);
      starts = {0};
      for (const Pattern& part : pattern.parts) starts.push_back(starts.back() + part.size);
      break;
  }
  for (Pattern& part : pattern.parts) parts.emplace_back(std::move(part));
}

}  // namespace mpibench::layout
