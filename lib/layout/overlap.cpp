#include "layout/overlap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "layout/pattern.hpp"

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

bool overlaps(const Pattern& pattern);

bool any_two_meet(std::vector<Block> blocks) {
  std::ranges::sort(blocks, {}, &Block::offset);
  const auto meet = [](Block a, Block b) { return a.offset + a.bytes > b.offset; };
  return std::ranges::adjacent_find(blocks, meet) != blocks.end();
}

bool overlaps_by_listing(const Pattern& pattern) {
  if (pattern.runs > max_interleaved_blocks) {
    throw InputError(
        fmt::format("it interleaves {} blocks, and at most {} can be checked for overlap",
                    pattern.runs, max_interleaved_blocks));
  }
  return any_two_meet(block_list(pattern));
}

/// The order of loops doesn't change what they touch. So a nest, even a transposed one, keeps its
/// items apart if each loop, taken by rising stride, steps over all that the smaller ones span.
bool strided_overlaps(const Pattern& pattern) {
  std::vector<std::pair<int64_t, int64_t>> loops;
  const Pattern* item = &pattern;
  for (; item->kind == Kind::strided; item = &item->item()) {
    loops.emplace_back(std::abs(item->stride), item->count);
  }
  std::ranges::sort(loops);
  int64_t span = item->bounds.span();
  bool apart = true;
  for (const auto& [stride, count] : loops) {
    apart = apart && stride >= span;
    span += (count - 1) * stride;
  }
  if (apart) return overlaps(*item);
  if (pattern.stride == 0 || overlaps(pattern.item())) return true;

  // Items repeat, so those that can reach the first one show every collision.
  const int64_t reach = (pattern.item().bounds.span() - 1) / std::abs(pattern.stride) + 1;
  if (reach == 1) return false;
  Pattern start = pattern;
  start.count = std::min(pattern.count, reach);
  start.runs = start.count * pattern.item().runs;
  return overlaps_by_listing(start);
}

/// The span of each entry of a list, or of each part of a sequence.
std::vector<Block> spans(const Pattern& pattern) {
  std::vector<Block> all;
  if (pattern.kind == Kind::sequence) {
    for (const Pattern& part : pattern.parts) {
      all.push_back({part.offset + part.bounds.lower, part.bounds.span()});
    }
  }
  for (size_t i = 0; i < pattern.offsets.size(); ++i) {
    const int64_t more = pattern.kind == Kind::ragged ? pattern.counts[i] - 1 : 0;
    all.push_back({pattern.offsets[i], pattern.item().bounds.span() + more * pattern.stride});
  }
  return all;
}

/// Members that step alike through one array of records, such as x[0::2] and x[1::2], are one
/// strided pattern with their order changed.
bool step_alike(const std::vector<Pattern>& parts) {
  return std::ranges::all_of(parts, [&](const Pattern& part) {
    return part.kind == Kind::strided && part.count == parts[0].count &&
           part.stride == parts[0].stride;
  });
}

Pattern as_records(const Pattern& members) {
  Pattern record{.kind = Kind::sequence};
  for (const Pattern& member : members.parts) {
    Pattern field = member.item();
    field.offset = member.offset;
    const Bounds at = shifted(field.bounds, field.offset);
    record.bounds = record.parts.empty() ? at : hull(record.bounds, at);
    record.size += field.size;
    record.runs += field.runs;
    record.parts.push_back(std::move(field));
  }
  Pattern records = members;
  records.kind = Kind::strided;
  records.count = members.parts[0].count;
  records.stride = members.parts[0].stride;
  records.parts = {std::move(record)};
  return records;
}

bool overlaps(const Pattern& pattern) {
  if (pattern.kind == Kind::run) return false;
  if (pattern.size > pattern.bounds.span()) return true;
  if (pattern.kind == Kind::strided) return strided_overlaps(pattern);

  const auto part_overlaps = [](const Pattern& part) { return overlaps(part); };
  if (std::ranges::any_of(pattern.parts, part_overlaps)) return true;
  const bool items_interleave =
      pattern.kind == Kind::ragged && pattern.stride < pattern.item().bounds.span();
  if (!items_interleave && !any_two_meet(spans(pattern))) return false;
  if (pattern.kind == Kind::sequence && step_alike(pattern.parts)) {
    return strided_overlaps(as_records(pattern));
  }
  return overlaps_by_listing(pattern);
}

}  // namespace

bool overlaps(const Layout& layout) { return overlaps(normalise(layout)); }

}  // namespace mpibench::layout
