#include "program/recognise/shapes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "layout/parse.hpp"
#include "layout/write.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"

namespace mpibench::recognise {
namespace {

using namespace layout;

/// Offsets that are addresses may lie terabytes apart. This brings parts that are far from each
/// other, or from 0, within reach, and keeps their places within a page.
void draw_together(const std::vector<int64_t*>& offsets, const std::vector<Bounds>& parts) {
  constexpr int64_t far = 16 << 20, page = 4096;
  std::vector<size_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return parts[i].lower; });
  int64_t end = 0, shift = 0;
  for (const size_t i : order) {
    const int64_t gap = parts[i].lower - end;
    if (gap > far || (i == order.front() && gap < -far)) shift += (gap / page - 1) * page;
    end = i == order.front() ? parts[i].upper : std::max(end, parts[i].upper);
    *offsets[i] -= shift;
  }
}

Bounds reach(const Layout& of, int64_t block, int64_t offset) {
  return shifted(Layout(Contiguous{block, of}).true_bounds(), offset);
}

/// For a type that is sent once, whose extent doesn't matter.
Layout within_reach(const Layout& layout) {
  std::vector<int64_t*> offsets;
  std::vector<Bounds> parts;
  return match(
      layout, [](const Resized& node) { return within_reach(node.of); },
      [&](Struct node) {
        for (Struct::Member& member : node.members) {
          offsets.push_back(&member.offset);
          parts.push_back(reach(member.of, member.block, member.offset));
        }
        draw_together(offsets, parts);
        return Layout(std::move(node));
      },
      [&](Indexed node) {
        for (size_t i = 0; node.unit == Unit::bytes && i < node.offsets.size(); ++i) {
          offsets.push_back(&node.offsets[i]);
          parts.push_back(reach(node.of, node.block(i), node.offsets[i]));
        }
        draw_together(offsets, parts);
        return Layout(std::move(node));
      },
      [&](const auto&) { return layout; });
}

}  // namespace

bool Shapes::is_derived(std::uint64_t shape) const {
  const auto found = recording_.shapes.find(shape);
  return found == recording_.shapes.end() ? shape != 0 : found->second.derived;
}

const Element* Shapes::element(std::uint64_t shape) {
  if (shape == 0 || is_derived(shape)) return nullptr;
  const Element* const* found = std::get_if<const Element*>(&item(shape).node());
  return found != nullptr ? *found : nullptr;
}

const Layout& Shapes::item(std::uint64_t shape) {
  if (items_.contains(shape)) return items_.at(shape);
  const auto found = recording_.shapes.find(shape);
  if (found == recording_.shapes.end() || found->second.layout.empty())
    throw InputError("its datatype is too large to keep");
  const Value value = parse_toml("layout = " + found->second.layout, "its datatype").at("layout");
  return items_.emplace(shape, parse(value)).first->second;
}

Layout Shapes::message(std::uint64_t shape, std::int64_t bytes) {
  const Layout& one = item(shape);
  const int64_t count = one.size() == 0 ? 1 : (bytes + one.size() / 2) / one.size();
  return count <= 1 ? within_reach(one) : Layout(Contiguous{count, one});
}

std::string Shapes::toml(const Layout& layout) {
  return as_toml(layout, [&](const std::vector<int64_t>& numbers) {
    constexpr size_t most_inline = 24;
    if (numbers.size() <= most_inline) return inline_list(numbers);
    return "{ file = " + add_file(fmt::format("{}\n", fmt::join(numbers, "\n"))) + " }";
  });
}

std::string Shapes::add_file(std::string text) {
  const std::string name = fmt::format("{}.{:010x}.txt", stem_, stable_hash(text) >> 24);
  files_[name] = std::move(text);
  return toml_string(name);
}

std::string toml_string(const std::string& text) {
  return nlohmann::json(printable(text))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace mpibench::recognise
