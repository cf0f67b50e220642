#include "layout/pack/device.hpp"

#include <climits>
#include <numeric>

#include "layout/pattern.hpp"

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;

constexpr int64_t short_list = 4096;

/// Evenly spaced copies of a core, the outermost loop first.
struct Peeled {
  const Pattern* core;
  std::vector<const Pattern*> loops;
};

/// An index list takes one of a nest's three loops.
Peeled peel_loops(const Pattern& whole) {
  Peeled peeled{&whole};
  const auto fits = [&](const Pattern& loop) {
    return peeled.loops.size() < (loop.item().kind == Kind::run ? 3 : 2);
  };
  for (; peeled.core->kind == Kind::strided && fits(*peeled.core);
       peeled.core = &peeled.core->item())
    peeled.loops.push_back(peeled.core);
  return peeled;
}

/// Cuts the core into rows of one length, and lists them as the nest's innermost loop.
bool list_rows(const Pattern& core, device::Nest& nest) {
  const int64_t lowest = core.offset + core.bounds.lower;
  int64_t row = 0, step = 0;
  for_each_run(core, -lowest, [&](int64_t offset, int64_t bytes) {
    row = std::gcd(row, bytes);
    step = std::gcd(step, offset);
  });
  step = std::gcd(step, row);
  const int64_t rows = core.size / row;
  if (rows > std::max(short_list, 4 * core.runs) || core.bounds.span() / step > UINT_MAX)
    return false;
  for_each_run(core, -lowest, [&](int64_t offset, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += row)
      nest.index.push_back(static_cast<unsigned>((offset + at) / step));
  });
  nest.array_offset += core.bounds.lower;
  nest.row_bytes = row;
  nest.loops[0] = {rows, step, row};
  return true;
}

}  // namespace

std::optional<device::Nest> nest_of(const Layout& layout) {
  const Pattern whole = normalise(layout);
  const auto [core, loops] = peel_loops(whole);
  device::Nest nest{.array_offset = whole.offset, .row_bytes = core->size};
  if (core->kind != Kind::run && !list_rows(*core, nest)) return std::nullopt;
  size_t level = loops.size() + (nest.index.empty() ? 0 : 1);
  for (const Pattern* loop : loops)
    nest.loops[--level] = {loop->count, loop->stride, loop->item().size};
  return nest;
}

DevicePacker::DevicePacker(const Layout& layout, Space space) : packer_(choose(layout, space)) {}

DevicePacker::Packer DevicePacker::choose(const Layout& layout, Space space) {
  if (!device::is_on_device(space)) return TunedPacker(layout);
  if (const auto nest = nest_of(layout)) return device::CopyKernel({*nest});
  return device::RunKernel(block_list(normalise(layout)));
}

int64_t DevicePacker::bytes_to_plan(const Layout& layout) {
  constexpr int64_t bytes_per_run = 96;
  const Pattern whole = normalise(layout);
  const Pattern& core = *peel_loops(whole).core;
  // A large core with blocks of mixed lengths may need a list of the whole layout's blocks.
  const bool lists_core = core.size <= short_list || core.kind == Kind::run ||
                          (core.kind == Kind::listed && core.item().kind == Kind::run);
  return checked_multiply(lists_core ? core.runs : whole.runs, bytes_per_run);
}

void DevicePacker::pack(const device::Stream& stream, const std::byte* array,
                        std::byte* packed) const {
  if (const auto* boxes = std::get_if<device::CopyKernel>(&packer_))
    return boxes->pack(stream, array, packed);
  if (const auto* runs = std::get_if<device::RunKernel>(&packer_))
    return runs->pack(stream, array, packed);
  std::get<TunedPacker>(packer_).pack(array, packed);
}

void DevicePacker::unpack(const device::Stream& stream, const std::byte* packed,
                          std::byte* array) const {
  if (const auto* boxes = std::get_if<device::CopyKernel>(&packer_))
    return boxes->unpack(stream, packed, array);
  if (const auto* runs = std::get_if<device::RunKernel>(&packer_))
    return runs->unpack(stream, packed, array);
  std::get<TunedPacker>(packer_).unpack(packed, array);
}

}  // namespace mpibench::layout
