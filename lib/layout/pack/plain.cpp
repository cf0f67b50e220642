#include "layout/pack/plain.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "layout/pack/plain_loops.hpp"

namespace mpibench::layout {
namespace {

/// A loop on the way from the root of a layout to one of its elements.
struct Level {
  LoopNest::Loop loop;
  const Indexed* list = nullptr;
};

struct Path {
  int64_t offset = 0;
  int64_t packed_offset = 0;
  std::vector<Level> levels;

  Path through(int64_t count, int64_t stride, int64_t packed_stride) const {
    Path longer = *this;
    if (count != 1) longer.levels.push_back({{count, stride, packed_stride}});
    return longer;
  }

  Path through_block(const Layout& of, int64_t count) const {
    return through(count, of.extent(), of.size());
  }
};

bool add_index(const Indexed& list, LoopNest& nest) {
  const bool dense = nest.block_bytes == list.of.size() && list.of.size() == list.of.extent();
  if (!list.is_uniform() && !dense) return false;
  for (size_t i = 0; i < list.offsets.size(); ++i) {
    if (!std::in_range<int>(list.byte_offset(i)) || !std::in_range<int>(list.block(i)))
      return false;
    nest.index.push_back(static_cast<int>(list.byte_offset(i)));
    if (!list.is_uniform()) nest.lengths.push_back(static_cast<int>(list.block(i)));
  }
  return true;
}

bool add_nest(Path path, int64_t bytes, std::vector<LoopNest>& nests) {
  std::vector<Level>& levels = path.levels;
  while (!levels.empty() && levels.back().list == nullptr && levels.back().loop.stride == bytes &&
         levels.back().loop.packed_stride == bytes) {
    bytes *= levels.back().loop.count;
    levels.pop_back();
  }
  LoopNest nest{.offset = path.offset, .packed_offset = path.packed_offset, .block_bytes = bytes};
  if (levels.size() > nest.loops.size()) return false;
  for (size_t i = 0; i < levels.size(); ++i) {
    nest.loops[nest.loops.size() - levels.size() + i] = levels[i].loop;
    const bool innermost = i + 1 == levels.size();
    if (levels[i].list != nullptr && !(innermost && add_index(*levels[i].list, nest))) return false;
  }
  choose_loops(nest);
  nests.push_back(std::move(nest));
  return true;
}

bool add_nests(const Layout& layout, Path path, std::vector<LoopNest>& nests);

/// A member that is several arrays, with too many levels for one nest, counts as several members.
bool add_member(const Struct::Member& member, Path path, std::vector<LoopNest>& nests) {
  constexpr int64_t most_nests = 256;
  const int64_t before = std::ssize(nests);
  path.offset += member.offset;
  if (add_nests(member.of, path.through_block(member.of, member.block), nests)) return true;
  if (member.block == 1 || !path.levels.empty()) return false;
  nests.resize(before);
  for (int64_t i = 0; i < member.block; ++i) {
    if (std::ssize(nests) >= most_nests || !add_nests(member.of, path, nests)) return false;
    path.offset += member.of.extent();
    path.packed_offset += member.of.size();
  }
  return true;
}

/// Adds a nest for each element in the tree. False if one of them fits none.
bool add_nests(const Layout& layout, Path path, std::vector<LoopNest>& nests) {
  if (layout.size() == 0) return true;
  return match(
      layout, [&](const Element* element) { return add_nest(path, element->size, nests); },
      [&](const Contiguous& node) {
        return add_nests(node.of, path.through_block(node.of, node.count), nests);
      },
      [&](const Vector& node) {
        path = path.through(node.count, node.byte_stride(), node.block * node.of.size());
        return add_nests(node.of, path.through_block(node.of, node.block), nests);
      },
      [&](const Indexed& node) {
        const int64_t block = node.is_uniform() ? node.block(0) : 1;
        if (node.offsets.size() == 1) {
          path.offset += node.byte_offset(0);
        } else {
          path.levels.push_back({{std::ssize(node.offsets), 0, block * node.of.size()}, &node});
        }
        return add_nests(node.of, path.through_block(node.of, block), nests);
      },
      [&](const Subarray& node) { return add_nests(node.as_vectors(), path, nests); },
      [&](const Darray& node) { return add_nests(node.as_vectors(), path, nests); },
      [&](const Struct& node) {
        return std::ranges::all_of(node.members, [&](const Struct::Member& member) {
          if (member.block == 0 || member.of.size() == 0) return true;
          const Path at = path;
          path.packed_offset += member.block * member.of.size();
          return add_member(member, at, nests);
        });
      },
      [&](const Resized& node) { return add_nests(node.of, path, nests); });
}

}  // namespace

PlainPacker::PlainPacker(const Layout& layout) {
  if (add_nests(layout, {}, nests_)) return;
  nests_.clear();
  blocks_ = block_list(normalise(layout));
}

bool PlainPacker::needs_block_list(const Layout& layout) {
  std::vector<LoopNest> nests;
  return !add_nests(layout, {}, nests);
}

void PlainPacker::pack(const std::byte* buffer, std::byte* packed) const {
  for (const LoopNest& nest : nests_) nest.pack(nest, buffer, packed);
  for (const Block block : blocks_) {
    std::memcpy(packed, buffer + block.offset, block.bytes);
    packed += block.bytes;
  }
}

void PlainPacker::unpack(const std::byte* packed, std::byte* buffer) const {
  for (const LoopNest& nest : nests_) nest.unpack(nest, packed, buffer);
  for (const Block block : blocks_) {
    std::memcpy(buffer + block.offset, packed, block.bytes);
    packed += block.bytes;
  }
}

}  // namespace mpibench::layout
