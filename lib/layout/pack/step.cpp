#include "layout/pack/step.hpp"

#include <algorithm>
#include <utility>

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

constexpr int64_t most_record_runs = 12;
constexpr int64_t most_record_bytes = 1024;

void choose_vector_kernels(const Pattern& strided, TunedPacker::Step& step) {
  if (strided.item().kind == Kind::run) {
    for (const Direction way : {packing, unpacking}) {
      step.usual_vector[way] = strided_kernel(way, strided.item().size, strided.stride);
    }
  }
  if (step.usual_vector[packing] != nullptr) return;
  step.shuffle = shuffle_for(strided);
  if (step.shuffle.windows > 0) step.usual_vector[packing] = shuffle_kernel(step.shuffle.windows);
}

void choose_calls(TunedPacker::Step& step, Direction way, Style style) {
  step.style[way] = style;
  step.vector[way] = style == Style::usual ? step.usual_vector[way] : nullptr;
  if (step.kind == Kind::run) {
    step.copy[way] = copy_kernels(way, step.size, style);
    step.block = step.size;
    step.direct[way] = style != Style::usual && step.size > 0 ? step.copy[way].strided : nullptr;
  }
  if ((step.kind != Kind::strided && step.kind != Kind::listed) || step.item().kind != Kind::run)
    return;

  const bool listed = step.kind == Kind::listed;
  const CopyKernels& kernels = step.item().copy[way];
  step.block = step.item().size;
  step.all = {step.count, step.stride, step.block, listed ? step.index.data() : nullptr};
  step.direct[way] = step.vector[way] != nullptr ? nullptr
                     : listed                    ? kernels.listed
                                                 : kernels.strided;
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
  for (const Direction way : {packing, unpacking}) choose_calls(*this, way, Style::usual);
}

void TunedPacker::Step::adopt(Direction way, Style chosen) {
  for (Step& part : parts) part.adopt(way, chosen);
  choose_calls(*this, way, chosen);
}

}  // namespace mpibench::layout
