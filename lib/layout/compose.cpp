#include "layout/compose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "layout/pattern.hpp"
#include "layout/signature.hpp"
#include "support/text.hpp"

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

const Element& element_of(const Layout& layout) { return *element_types(layout).front(); }

bool is_on_grid(const Pattern& pattern, int64_t size) {
  const auto whole = [size](int64_t bytes) { return bytes % size == 0; };
  return whole(pattern.offset) && whole(pattern.stride) &&
         std::ranges::all_of(pattern.offsets, whole) &&
         std::ranges::all_of(pattern.parts,
                             [size](const Pattern& part) { return is_on_grid(part, size); });
}

/// An index into the section is a number with one digit for each axis. As long as no digit carries
/// into the next, a step in the index is a fixed step in the array, and strides multiply.
class Composer {
 public:
  /// The least and the most that each digit has become.
  using Ranges = std::vector<Bounds>;

  Composer(const Section& section, const Element& element)
      : axes_(section.axes()), element_(element) {}

  /// Relative to the section's first element. `ranges` are those of the pattern's origin.
  std::optional<Layout> compose(const Pattern& pattern, Ranges ranges) const {
    const int64_t shift = advance(ranges, pattern.offset / element_.size, 1, 1);
    std::optional<Layout> inner = compose_at_origin(pattern, ranges);
    if (!inner || shift == 0) return inner;
    return Layout(Indexed{{1}, {shift}, Unit::bytes, *inner});
  }

 private:
  using Inner = std::function<std::optional<Layout>(const Ranges&)>;

  /// Widens the ranges by `least` to `most` steps, and returns one step in bytes of the array.
  int64_t advance(Ranges& ranges, int64_t step, int64_t least, int64_t most) const {
    int64_t distance = 0;
    for (size_t k = 0; k < axes_.size(); ++k) {
      const int64_t digit = k + 1 < axes_.size() ? step % axes_[k].count : step;
      step /= axes_[k].count;
      ranges[k].lower += std::min(digit * least, digit * most);
      ranges[k].upper += std::max(digit * least, digit * most);
      distance = checked_add(distance, checked_multiply(digit, axes_[k].stride));
    }
    return checked_multiply(distance, element_.size);
  }

  std::optional<Layout> compose_at_origin(const Pattern& pattern, const Ranges& ranges) const {
    const Inner item = [&](const Ranges& at) { return compose(pattern.item(), at); };
    switch (pattern.kind) {
      case Kind::run:
        return loop(pattern.size / element_.size, 1, ranges,
                    [this](const Ranges& at) { return element(at); });
      case Kind::strided:
        return loop(pattern.count, pattern.stride / element_.size, ranges, item);
      case Kind::sequence:
        return members(pattern, ranges);
      case Kind::listed:
        return list(pattern.offsets, ranges, item);
      default:
        return {};
    }
  }

  std::optional<Layout> list(const std::vector<int64_t>& offsets, const Ranges& ranges,
                             const Inner& inner) const {
    std::vector<int64_t> mapped;
    Ranges all;
    Ranges one;
    for (const int64_t offset : offsets) {
      one = ranges;
      mapped.push_back(advance(one, offset / element_.size, 1, 1));
      if (all.empty()) all = one;
      std::ranges::transform(all, one, all.begin(), hull);
    }
    const std::optional<Layout> item = inner(all);
    if (!item) return {};
    return Layout(Indexed{{1}, std::move(mapped), Unit::bytes, *item});
  }

  std::optional<Layout> element(const Ranges& ranges) const {
    for (size_t k = 0; k < axes_.size(); ++k) {
      if (ranges[k].lower < 0 || ranges[k].upper >= axes_[k].count) return {};
    }
    return Layout(element_);
  }

  std::optional<Layout> members(const Pattern& pattern, const Ranges& ranges) const {
    Struct node;
    for (const Pattern& part : pattern.parts) {
      const std::optional<Layout> member = compose(part, ranges);
      if (!member) return {};
      node.members.push_back({*member});
    }
    return Layout(std::move(node));
  }

  /// How many steps cross one axis exactly, or 0.
  int64_t steps_in_a_row(int64_t step) const {
    for (size_t k = 0; k + 1 < axes_.size() && step != 0; ++k) {
      const int64_t length = axes_[k].count;
      if (step % length != 0) return length % step == 0 ? length / std::abs(step) : 0;
      step /= length;
    }
    return 0;
  }

  std::optional<Layout> loop(int64_t count, int64_t step, Ranges ranges, const Inner& inner) const {
    if (count == 1) return inner(ranges);
    if (const int64_t row = steps_in_a_row(step); row > 0 && count > row) {
      return rows(count, row, step, ranges, inner);
    }
    const int64_t stride = advance(ranges, step, 0, count - 1);
    const std::optional<Layout> item = inner(ranges);
    if (!item) return {};
    if (stride == item->extent()) return Layout(Contiguous{count, *item});
    return Layout(Vector{count, 1, stride, Unit::bytes, *item});
  }

  /// A loop that runs over the end of an axis, as whole rows and the start of one more.
  std::optional<Layout> rows(int64_t count, int64_t row, int64_t step, Ranges ranges,
                             const Inner& inner) const {
    std::optional<Layout> whole = loop(count / row, row * step, ranges, [&](const Ranges& at) {
      return loop(row, step, at, inner);
    });
    if (!whole || count % row == 0) return whole;
    const int64_t shift = advance(ranges, count / row * row * step, 1, 1);
    const std::optional<Layout> rest = loop(count % row, step, ranges, inner);
    if (!rest) return {};
    return Layout(Struct{{{*whole}, {*rest, 1, shift}}});
  }

  const std::vector<Section::Axis>& axes_;
  const Element& element_;
};

Layout index_list(const Layout& layout, const Section& section) {
  const Element& element = element_of(layout);
  Indexed list{{}, {}, Unit::bytes, Layout(element)};
  int64_t end = -1;
  for_each_run(normalise(layout), 0, [&](int64_t offset, int64_t bytes) {
    for (int64_t i = offset / element.size; i < (offset + bytes) / element.size; ++i) {
      const int64_t at = section.position(i) * element.size;
      if (at != end) {
        list.offsets.push_back(at);
        list.blocks.push_back(0);
      }
      ++list.blocks.back();
      end = at + element.size;
    }
  });
  if (std::ranges::adjacent_find(list.blocks, std::not_equal_to{}) == list.blocks.end()) {
    list.blocks.resize(1);
  }
  return Layout(std::move(list));
}

}  // namespace

void check_applies(const Layout& layout, const Section& section) {
  const std::vector<const Element*> types = element_types(layout);
  if (types.size() > 1) {
    throw InputError(fmt::format("an array has one element type, and this has both {} and {}",
                                 types[0]->name, types[1]->name));
  }
  const int64_t size = types[0]->size;
  if (!is_on_grid(normalise(layout), size)) {
    throw InputError(fmt::format("its offsets must be whole elements of {} bytes", size));
  }
  if (layout.true_bounds().lower < 0) throw InputError("it starts before the section");
  if (const int64_t reach = layout.true_bounds().upper / size; reach > section.elements()) {
    throw InputError(fmt::format("it reaches over {}, and the section has {}",
                                 plural(reach, "element"), section.elements()));
  }
}

std::optional<Layout> compose_compactly(const Layout& layout, const Section& section) {
  const Element& element = element_of(layout);
  if (layout.size() == 0) return Layout(Contiguous{0, Layout(element)});
  std::optional<Layout> nest =
      Composer(section, element)
          .compose(normalise(layout), Composer::Ranges(section.axes().size()));
  if (!nest || section.position(0) == 0) return nest;
  return Layout(Indexed{{1}, {section.position(0) * element.size}, Unit::bytes, *nest});
}

Layout compose(const Layout& layout, const Section& section) {
  const std::optional<Layout> compact = compose_compactly(layout, section);
  return compact ? *compact : index_list(layout, section);
}

}  // namespace mpibench::layout
