#include "layout/layout.hpp"

#include <algorithm>
#include <utility>

namespace mpibench::layout {
namespace {

int64_t limited(int64_t bytes) {
  if (bytes > Layout::max_bytes || bytes < -Layout::max_bytes) {
    throw InputError("the size overflows the limit of 2^56 bytes");
  }
  return bytes;
}

struct Measures {
  int64_t size = 0;
  Bounds bounds;
  Bounds true_bounds;
  int alignment = 1;

  static Measures of(const Layout& layout) {
    return {layout.size(), layout.bounds(), layout.true_bounds(), layout.alignment()};
  }

  Measures repeated(int64_t count, int64_t stride) const {
    if (count == 0 || size == 0) return {.alignment = alignment};
    const int64_t last = limited(checked_multiply(count - 1, stride));
    const auto stretched = [last](Bounds one) { return hull(one, shifted(one, last)); };
    return {limited(checked_multiply(size, count)), stretched(bounds), stretched(true_bounds),
            alignment};
  }

  /// A part without data moves no bound.
  void include(const Measures& part, int64_t offset) {
    alignment = std::max(alignment, part.alignment);
    if (part.size == 0) return;
    limited(offset);
    const auto widen = [&](Bounds& all, Bounds one) {
      all = size == 0 ? shifted(one, offset) : hull(all, shifted(one, offset));
    };
    widen(bounds, part.bounds);
    widen(true_bounds, part.true_bounds);
    size = limited(size + part.size);
  }
};

Measures block_of(const Layout& of, int64_t count) {
  return Measures::of(of).repeated(count, of.extent());
}

Measures measure(const Element* element) {
  return {element->size, {0, element->size}, {0, element->size}, element->alignment};
}

Measures measure(const Contiguous& node) { return block_of(node.of, node.count); }

Measures measure(const Vector& node) {
  return block_of(node.of, node.block).repeated(node.count, limited(node.byte_stride()));
}

Measures measure(const Indexed& node) {
  const Measures one = Measures::of(node.of);
  Measures all{.alignment = one.alignment};
  for (size_t i = 0; i < node.offsets.size(); ++i) {
    all.include(one.repeated(node.block(i), one.bounds.span()), node.byte_offset(i));
  }
  return all;
}

Measures measure(const Subarray& node) { return Measures::of(node.as_vectors()); }

Measures measure(const Darray& node) { return Measures::of(node.as_vectors()); }

Measures measure(const Struct& node) {
  Measures all;
  for (const auto& member : node.members) {
    all.include(block_of(member.of, member.block), member.offset);
  }
  all.bounds.upper = all.bounds.lower + round_up(all.bounds.span(), all.alignment);
  return all;
}

Measures measure(const Resized& node) {
  Measures all = Measures::of(node.of);
  all.bounds = {node.lower, checked_add(node.lower, node.extent)};
  return all;
}

}  // namespace

struct Layout::Data {
  Measures measures;
  Node node;
};

Layout::Layout(const Element& element) : Layout(Node(&element)) {}

Layout::Layout(Node node) {
  const Measures measures = std::visit([](const auto& kind) { return measure(kind); }, node);
  for (const Bounds limits : {measures.bounds, measures.true_bounds}) {
    limited(limits.lower);
    limited(limits.upper);
  }
  data_ = std::make_shared<const Data>(Data{measures, std::move(node)});
}

const Layout::Node& Layout::node() const { return data_->node; }
int64_t Layout::size() const { return data_->measures.size; }
Bounds Layout::bounds() const { return data_->measures.bounds; }
Bounds Layout::true_bounds() const { return data_->measures.true_bounds; }
int Layout::alignment() const { return data_->measures.alignment; }

Layout Subarray::as_vectors() const {
  std::vector<Axis> fastest_first = axes;
  if (order == Order::c) std::reverse(fastest_first.begin(), fastest_first.end());
  Layout nest = of;
  int64_t stride = of.extent();
  int64_t offset = 0;
  for (const Axis& axis : fastest_first) {
    nest = Layout(Vector{axis.taken, 1, stride, Unit::bytes, nest});
    offset = checked_add(offset, checked_multiply(axis.start, stride));
    stride = checked_multiply(stride, axis.length);
  }
  return Layout(Resized{0, stride, Layout(Indexed{{1}, {offset}, Unit::bytes, nest})});
}

Layout Darray::as_vectors() const {
  // The grid is in C's order, whatever the array's.
  std::vector<std::pair<Axis, int64_t>> fastest_first;
  for (int64_t rest = rank; const Axis& axis : std::vector(axes.rbegin(), axes.rend())) {
    fastest_first.emplace_back(axis, rest % axis.processes);
    rest /= axis.processes;
  }
  if (order == Subarray::Order::fortran) std::ranges::reverse(fastest_first);
  Layout nest = of;
  for (const auto& [axis, place] : fastest_first) {
    const int64_t usual =
        axis.distribution == Distribution::cyclic ? 1 : (axis.length - 1) / axis.processes + 1;
    const int64_t block =
        axis.block == 0 || axis.distribution == Distribution::none ? usual : axis.block;
    const int64_t period = checked_multiply(block, axis.processes);
    const int64_t first = std::min(place * block, axis.length);
    const int64_t rest = std::min((axis.length - first) % period, block);
    const int64_t whole = (axis.length - first) / period + rest / block;
    const int64_t step = nest.extent();
    const int64_t extent = checked_multiply(axis.length, step);
    Struct parts;
    if (whole > 0)
      parts.members.push_back(
          {Layout(Vector{whole, block, whole > 1 ? period : block, Unit::extents, nest}), 1,
           first * step});
    if (rest % block > 0 || whole == 0)
      parts.members.push_back({nest, rest % block, (first + whole * period) * step});
    nest = Layout(Resized{0, extent, Layout(std::move(parts))});
  }
  return nest;
}

void Struct::append(const Layout& of, int64_t block) {
  int64_t end = 0;
  if (!members.empty()) {
    const Member& last = members.back();
    end = checked_add(last.offset, block_of(last.of, last.block).bounds.upper);
  }
  const int64_t start = checked_add(end, std::max<int64_t>(-of.bounds().lower, 0));
  members.push_back({of, block, round_up(start, of.alignment())});
}

bool any_part(const Layout& layout, bool (*test)(const Layout&)) {
  const auto in_member = [&](const Struct::Member& member) { return any_part(member.of, test); };
  return test(layout) ||
         match(
             layout, [](const Element*) { return false; },
             [&](const Struct& node) { return std::ranges::any_of(node.members, in_member); },
             [&](const auto& node) { return any_part(node.of, test); });
}

}  // namespace mpibench::layout
