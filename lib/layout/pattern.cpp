#include "layout/pattern.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

// Blocks of one length copy several times faster than mixed ones, so merging them has to pay.
constexpr size_t worthwhile_merge = 4;

Pattern run(int64_t bytes) { return {.size = bytes, .runs = 1, .bounds = {0, bytes}}; }

Pattern moved(Pattern pattern, int64_t by) {
  pattern.offset += by;
  return pattern;
}

/// A pattern of `copies` items, which takes over the item's offset. The caller places them.
Pattern holding(Kind kind, Pattern item, int64_t copies) {
  Pattern all{.kind = kind,
              .offset = std::exchange(item.offset, 0),
              .size = item.size * copies,
              .runs = item.runs * copies};
  all.parts.push_back(std::move(item));
  return all;
}

Pattern repeat(Pattern item, int64_t count, int64_t stride) {
  if (count == 1) return item;
  if (item.kind == Kind::run && item.size == stride) return moved(run(stride * count), item.offset);
  if (item.kind == Kind::strided && item.count * item.stride == stride) {
    return moved(repeat(std::move(item.parts.front()), count * item.count, item.stride),
                 item.offset);
  }
  Pattern all = holding(Kind::strided, std::move(item), count);
  all.count = count;
  all.stride = stride;
  all.bounds = hull(all.item().bounds, shifted(all.item().bounds, (count - 1) * stride));
  return all;
}

Pattern list(Pattern item, std::vector<int64_t> offsets) {
  const int64_t count = std::ssize(offsets);
  const int64_t step = count > 1 ? offsets[1] - offsets[0] : 0;
  const auto uneven = [step](int64_t a, int64_t b) { return b - a != step; };
  if (std::ranges::adjacent_find(offsets, uneven) == offsets.end()) {
    return moved(repeat(std::move(item), count, step), offsets[0]);
  }
  Pattern all = holding(Kind::listed, std::move(item), count);
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  all.bounds = {all.item().bounds.lower + lowest, all.item().bounds.upper + highest};
  all.count = count;
  all.offsets = std::move(offsets);
  return all;
}

/// Entries of so many items each, `stride` apart.
struct Entries {
  int64_t stride;
  std::vector<int64_t> offsets;
  std::vector<int64_t> counts;

  bool is_uniform() const {
    return std::ranges::adjacent_find(counts, std::not_equal_to{}) == counts.end();
  }

  Entries merged() const {
    Entries fewer{stride};
    for (size_t i = 0; i < offsets.size(); ++i) {
      if (i > 0 && offsets[i - 1] + counts[i - 1] * stride == offsets[i]) {
        fewer.counts.back() += counts[i];
      } else {
        fewer.offsets.push_back(offsets[i]);
        fewer.counts.push_back(counts[i]);
      }
    }
    return fewer;
  }
};

Pattern ragged(Pattern item, Entries entries) {
  if (Entries fewer = entries.merged();
      fewer.is_uniform() || !entries.is_uniform() ||
      fewer.offsets.size() * worthwhile_merge <= entries.offsets.size()) {
    entries = std::move(fewer);
  }
  if (entries.is_uniform()) {
    return list(repeat(std::move(item), entries.counts[0], entries.stride),
                std::move(entries.offsets));
  }
  int64_t copies = 0;
  Bounds bounds = shifted(item.bounds, entries.offsets[0]);
  for (size_t i = 0; i < entries.offsets.size(); ++i) {
    const Bounds first = shifted(item.bounds, entries.offsets[i]);
    bounds = hull(bounds, hull(first, shifted(first, (entries.counts[i] - 1) * entries.stride)));
    copies += entries.counts[i];
  }
  Pattern all = holding(Kind::ragged, std::move(item), copies);
  all.bounds = bounds;
  all.count = std::ssize(entries.offsets);
  all.stride = entries.stride;
  all.offsets = std::move(entries.offsets);
  all.counts = std::move(entries.counts);
  if (all.has_dense_entries()) all.runs = all.count;
  return all;
}

void append(std::vector<Pattern>& parts, Pattern next) {
  if (next.kind == Kind::sequence) {
    for (Pattern& part : next.parts) append(parts, moved(std::move(part), next.offset));
  } else if (!parts.empty() && parts.back().kind == Kind::run && next.kind == Kind::run &&
             parts.back().offset + parts.back().size == next.offset) {
    parts.back() = moved(run(parts.back().size + next.size), parts.back().offset);
  } else {
    parts.push_back(std::move(next));
  }
}

Pattern sequence(std::vector<Pattern> parts) {
  const auto like_first = [&](const Pattern& part) {
    return part.kind == Kind::run && part.size == parts[0].size;
  };
  if (parts.size() == 1) return std::move(parts[0]);
  if (std::ranges::all_of(parts, like_first)) {
    std::vector<int64_t> offsets(parts.size());
    std::ranges::transform(parts, offsets.begin(), &Pattern::offset);
    return list(run(parts[0].size), std::move(offsets));
  }
  Pattern all{.kind = Kind::sequence, .bounds = shifted(parts[0].bounds, parts[0].offset)};
  for (const Pattern& part : parts) {
    all.size += part.size;
    all.runs += part.runs;
    all.bounds = hull(all.bounds, shifted(part.bounds, part.offset));
  }
  all.parts = std::move(parts);
  return all;
}

Pattern copies(const Layout& of, int64_t count) {
  return repeat(normalise(of), count, of.extent());
}

}  // namespace

Pattern normalise(const Layout& layout) {
  if (layout.size() == 0) return {};
  return match(
      layout, [](const Element* element) { return run(element->size); },
      [](const Contiguous& node) { return copies(node.of, node.count); },
      [](const Vector& node) {
        return repeat(copies(node.of, node.block), node.count, node.byte_stride());
      },
      [](const Indexed& node) {
        Entries entries{node.of.extent()};
        for (size_t i = 0; i < node.offsets.size(); ++i) {
          if (node.block(i) == 0) continue;
          entries.offsets.push_back(node.byte_offset(i));
          entries.counts.push_back(node.block(i));
        }
        return ragged(normalise(node.of), std::move(entries));
      },
      [](const Subarray& node) { return normalise(node.as_vectors()); },
      [](const Darray& node) { return normalise(node.as_vectors()); },
      [](const Struct& node) {
        std::vector<Pattern> parts;
        for (const Struct::Member& member : node.members) {
          if (member.block == 0 || member.of.size() == 0) continue;
          append(parts, moved(copies(member.of, member.block), member.offset));
        }
        return sequence(std::move(parts));
      },
      [](const Resized& node) { return normalise(node.of); });
}

int64_t entries(const Pattern& pattern) {
  int64_t all = std::ssize(pattern.offsets);
  for (const Pattern& part : pattern.parts) all += entries(part);
  return all;
}

std::vector<Block> block_list(const Pattern& pattern) {
  std::vector<Block> blocks;
  blocks.reserve(pattern.runs);
  for_each_run(pattern, 0, [&](int64_t offset, int64_t bytes) {
    if (!blocks.empty() && blocks.back().offset + blocks.back().bytes == offset) {
      blocks.back().bytes += bytes;
    } else {
      blocks.push_back({offset, bytes});
    }
  });
  return blocks;
}

}  // namespace mpibench::layout
