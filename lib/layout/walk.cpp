#include "layout/walk.hpp"

namespace mpibench::layout {
namespace {

void walk_copies(const Layout& layout, int64_t copies, int64_t origin, const BlockVisitor& visit);

void walk_one(const Layout& layout, int64_t origin, const BlockVisitor& visit) {
  match(
      layout, [&](const Element* element) { visit(origin, element->size); },
      [&](const Contiguous& node) { walk_copies(node.of, node.count, origin, visit); },
      [&](const Vector& node) {
        const int64_t stride = node.byte_stride();
        for (int64_t i = 0; i < node.count; ++i) {
          walk_copies(node.of, node.block, origin + i * stride, visit);
        }
      },
      [&](const Indexed& node) {
        for (size_t i = 0; i < node.offsets.size(); ++i) {
          if (node.block(i) == 0) continue;
          walk_copies(node.of, node.block(i), origin + node.byte_offset(i), visit);
        }
      },
      [&](const Subarray& node) { walk_one(node.as_vectors(), origin, visit); },
      [&](const Darray& node) { walk_one(node.as_vectors(), origin, visit); },
      [&](const Struct& node) {
        for (const auto& member : node.members) {
          if (member.block == 0 || member.of.size() == 0) continue;
          walk_copies(member.of, member.block, origin + member.offset, visit);
        }
      },
      [&](const Resized& node) { walk_one(node.of, origin, visit); });
}

void walk_copies(const Layout& layout, int64_t copies, int64_t origin, const BlockVisitor& visit) {
  if (std::holds_alternative<const Element*>(layout.node())) {
    visit(origin, copies * layout.size());
    return;
  }
  for (int64_t i = 0; i < copies; ++i) walk_one(layout, origin + i * layout.extent(), visit);
}

}  // namespace

void walk(const Layout& layout, const BlockVisitor& visit) {
  if (layout.size() > 0) walk_one(layout, 0, visit);
}

}  // namespace mpibench::layout
