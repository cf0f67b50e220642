#include "program/recognise/transposes.hpp"

#include <cmath>

#include "layout/pattern.hpp"
#include "layout/signature.hpp"

namespace mpibench::recognise {
namespace {

/// Loops round a run of bytes, the innermost first.
struct Nest {
  struct Loop {
    std::int64_t count, stride;
  };

  std::int64_t run = 0;
  std::vector<Loop> loops;

  /// Whether an outer loop steps through memory more finely than the one inside it.
  bool turns() const { return !std::ranges::is_sorted(loops, {}, &Loop::stride); }
};

std::optional<Nest> nest_in(const layout::Layout& layout) {
  const layout::Pattern whole = layout::normalise(layout);
  Nest nest;
  const layout::Pattern* part = &whole;
  for (; part->kind == layout::Pattern::Kind::strided && part->stride > 0; part = &part->item())
    nest.loops.insert(nest.loops.begin(), {part->count, part->stride});
  nest.run = part->size;
  return part->kind == layout::Pattern::Kind::run && nest.run > 0 ? std::optional(nest)
                                                                  : std::nullopt;
}

/// `cut` takes some columns of each row. `whole` is the other end, where those rows lie together.
std::optional<Matrices> matrices_of(const Nest& cut, const Nest& whole, const Element& element,
                                    int ranks) {
  if (cut.loops.size() != 1) return std::nullopt;
  const auto [rows, pitch] = cut.loops[0];
  const double shares = static_cast<double>(pitch) / static_cast<double>(cut.run);
  if (std::abs(shares / ranks - 1) > 0.25) return std::nullopt;  // shares differ, but only a little
  Matrices found{.columns = pitch / element.size, .element = &element, .reorder = whole.turns()};
  const size_t loops_in_a_plane = found.reorder ? 2 : 0;
  if (whole.loops.size() > loops_in_a_plane + 1 || (found.reorder && whole.run != element.size))
    return std::nullopt;
  if (whole.loops.size() > loops_in_a_plane) found.planes = whole.loops.back().count;
  if (!found.reorder && whole.run < 2 * cut.run) return std::nullopt;
  found.rows = std::max<std::int64_t>(rows / found.planes, 1) * ranks;
  return found;
}

}  // namespace

std::optional<Matrices> as_transpose(const layout::Layout& sent, const layout::Layout& received,
                                     int ranks) {
  const std::optional<Nest> out = nest_in(sent), in = nest_in(received);
  const std::vector<const Element*> elements = layout::element_types(sent);
  if (!out || !in || elements.size() != 1 || ranks < 2) return std::nullopt;
  const Element& element = *elements[0];
  if (auto found = matrices_of(*out, *in, element, ranks)) return found;
  if (auto found = matrices_of(*in, *out, element, ranks)) return found;
  // One end may do all the work, and the other have its blocks packed.
  const Nest& turned = out->turns() ? *out : *in;
  if (!turned.turns() || turned.loops.size() != 2 || turned.run != element.size ||
      !(out->turns() ? in : out)->loops.empty())
    return std::nullopt;
  return Matrices{1, turned.loops[1].count * ranks, turned.loops[0].count * ranks, &element, true};
}

}  // namespace mpibench::recognise
