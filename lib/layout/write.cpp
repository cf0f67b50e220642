#include "layout/write.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace mpibench::layout {
namespace {

template <class Items, class Spell>
std::string list_of(const Items& items, Spell spell) {
  std::string text;
  for (const auto& item : items)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", std::invoke(spell, item));
  return '[' + text + ']';
}

const char* prefix_for(Unit unit) { return unit == Unit::bytes ? "h" : ""; }
const char* order_key(Subarray::Order order) {
  return order == Subarray::Order::c ? "" : R"(, order = "fortran")";
}

}  // namespace

std::string inline_list(const std::vector<int64_t>& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string as_toml(const Layout& layout, const ListWriter& index_list) {
  const auto table = [&](const std::string& kind, const std::string& keys, const Layout& of) {
    return fmt::format(R"({{ kind = "{}", {}, of = {} }})", kind, keys, as_toml(of, index_list));
  };
  return match(
      layout, [](const Element* element) { return fmt::format("\"{}\"", element->name); },
      [&](const Contiguous& node) {
        return table("contiguous", fmt::format("count = {}", node.count), node.of);
      },
      [&](const Vector& node) {
        return table(
            prefix_for(node.unit) + std::string("vector"),
            fmt::format("count = {}, block = {}, stride = {}", node.count, node.block, node.stride),
            node.of);
      },
      [&](const Indexed& node) {
        const bool alike =
            std::ranges::count(node.blocks, node.blocks[0]) == std::ssize(node.blocks);
        const std::string blocks = alike ? fmt::format("block = {}", node.blocks[0])
                                         : "blocks = " + index_list(node.blocks);
        return table(prefix_for(node.unit) + std::string("indexed"),
                     blocks + ", offsets = " + index_list(node.offsets), node.of);
      },
      [&](const Subarray& node) {
        using Axis = Subarray::Axis;
        return table(
            "subarray",
            fmt::format("shape = {}, subshape = {}, start = {}{}",
                        list_of(node.axes, &Axis::length), list_of(node.axes, &Axis::taken),
                        list_of(node.axes, &Axis::start), order_key(node.order)),
            node.of);
      },
      [&](const Darray& node) {
        using Axis = Darray::Axis;
        const auto dealt = [](const Axis& axis) {
          return std::array{"\"block\"", "\"cyclic\"",
                            "\"none\""}[static_cast<int>(axis.distribution)];
        };
        return table(
            "darray",
            fmt::format("shape = {}, distribution = {}, block = {}, grid = {}, rank = {}{}",
                        list_of(node.axes, &Axis::length), list_of(node.axes, dealt),
                        list_of(node.axes, &Axis::block), list_of(node.axes, &Axis::processes),
                        node.rank, order_key(node.order)),
            node.of);
      },
      [&](const Struct& node) {
        using Member = Struct::Member;
        const auto type = [&](const Member& member) { return as_toml(member.of, index_list); };
        return fmt::format(R"({{ kind = "struct", members = {}, blocks = {}, offsets = {} }})",
                           list_of(node.members, type), list_of(node.members, &Member::block),
                           list_of(node.members, &Member::offset));
      },
      [&](const Resized& node) {
        return table("resized", fmt::format("lower = {}, extent = {}", node.lower, node.extent),
                     node.of);
      });
}

}  // namespace mpibench::layout
