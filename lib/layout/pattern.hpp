#pragma once

#include <vector>

#include "layout/layout.hpp"
#include "mpibench/memory.hpp"

namespace mpibench::layout {

/// A layout reduced to the bytes that it moves, in message order: types and extents are gone,
/// adjacent blocks are merged and nests are flattened. Only the whole can be empty, never a part.
struct Pattern {
  enum class Kind {
    run,       // `size` adjacent bytes
    strided,   // `count` items, `stride` apart
    listed,    // an item at each of `offsets`
    ragged,    // `counts[i]` items, `stride` apart, at each of `offsets`
    sequence,  // `parts`, one after the other
  };

  Kind kind = Kind::run;
  int64_t offset = 0;  // moves all of it; zero in an item
  int64_t size = 0;
  int64_t runs = 0;
  Bounds bounds;  // before `offset` is added
  int64_t count = 0;
  int64_t stride = 0;
  std::vector<int64_t> offsets;
  std::vector<int64_t> counts;
  std::vector<Pattern> parts;

  const Pattern& item() const { return parts.front(); }
  /// Whether each entry of a ragged list is one run.
  bool has_dense_entries() const { return item().kind == Kind::run && item().size == stride; }
};

/// Takes time and memory linear in the layout's description, however many blocks it repeats.
Pattern normalise(const Layout& layout);

/// Calls `visit(offset, bytes)` for each run, in message order.
template <class Visitor>
void for_each_run(const Pattern& pattern, int64_t origin, const Visitor& visit) {
  origin += pattern.offset;
  const auto items = [&](int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      for_each_run(pattern.item(), first + i * pattern.stride, visit);
    }
  };
  switch (pattern.kind) {
    case Pattern::Kind::run:
      if (pattern.size > 0) visit(origin, pattern.size);
      return;
    case Pattern::Kind::strided:
      return items(origin, pattern.count);
    case Pattern::Kind::listed:
      for (const int64_t offset : pattern.offsets) items(origin + offset, 1);
      return;
    case Pattern::Kind::ragged:
      for (size_t i = 0; i < pattern.offsets.size(); ++i) {
        if (pattern.has_dense_entries()) {
          visit(origin + pattern.offsets[i], pattern.counts[i] * pattern.stride);
        } else {
          items(origin + pattern.offsets[i], pattern.counts[i]);
        }
      }
      return;
    case Pattern::Kind::sequence:
      for (const Pattern& part : pattern.parts) for_each_run(part, origin, visit);
      return;
  }
}

/// The length of all its lists.
int64_t entries(const Pattern& pattern);

/// Every run, in message order, with adjacent ones merged.
std::vector<Block> block_list(const Pattern& pattern);

}  // namespace mpibench::layout
