#include "layout/prefix.hpp"

namespace mpibench::layout {
namespace {

Layout cut(const Layout& layout, int64_t bytes);

Layout cut_copies(const Layout& of, int64_t count, int64_t bytes) {
  return cut(Layout(Contiguous{count, of}), bytes);
}

Layout cut_list(const Indexed& list, int64_t bytes) {
  size_t kept = 0;
  int64_t taken = 0;
  while (taken + list.block(kept) * list.of.size() <= bytes && kept + 1 < list.offsets.size())
    taken += list.block(kept++) * list.of.size();
  if (taken == 0) {
    return Layout(Indexed{
        {1}, {list.byte_offset(kept)}, Unit::bytes, cut_copies(list.of, list.block(kept), bytes)});
  }
  const auto first = [&](const std::vector<int64_t>& all) {
    return std::vector(all.begin(), all.begin() + std::min(kept, all.size()));
  };
  return Layout(Indexed{first(list.blocks), first(list.offsets), list.unit, list.of});
}

Layout cut_members(const Struct& all, int64_t bytes) {
  Struct part;
  int64_t taken = 0;
  for (const Struct::Member& member : all.members) {
    const int64_t size = member.block * member.of.size();
    if (taken + size > bytes) {
      if (taken == 0)
        part.members.push_back({cut_copies(member.of, member.block, bytes), 1, member.offset});
      break;
    }
    part.members.push_back(member);
    taken += size;
  }
  return Layout(part);
}

Layout cut(const Layout& layout, int64_t bytes) {
  if (layout.size() <= bytes) return layout;
  return match(
      layout, [&](const Element*) { return layout; },
      [&](const Contiguous& node) {
        const int64_t count = bytes / node.of.size();
        return count > 0 ? Layout(Contiguous{count, node.of}) : cut(node.of, bytes);
      },
      [&](Vector node) {
        node.count = bytes / (node.block * node.of.size());
        return node.count > 0 ? Layout(node) : cut_copies(node.of, node.block, bytes);
      },
      [&](const Indexed& node) { return cut_list(node, bytes); },
      [&](const Subarray& node) { return cut(node.as_vectors(), bytes); },
      [&](const Darray& node) { return cut(node.as_vectors(), bytes); },
      [&](const Struct& node) { return cut_members(node, bytes); },
      [&](const Resized& node) { return cut(node.of, bytes); });
}

}  // namespace

Layout prefix_of(const Layout& layout, double share) {
  return cut(layout, static_cast<int64_t>(share * static_cast<double>(layout.size())));
}

}  // namespace mpibench::layout
