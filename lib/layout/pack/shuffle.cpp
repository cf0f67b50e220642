#include "layout/pack/shuffle.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace mpibench::layout {
namespace {

using Window = Shuffle::Window;

constexpr int64_t largest_item = 64;
constexpr int64_t fewest_periods = 4;

Window empty_window(int64_t offset) {
  Window window{.offset = offset};
  window.take.fill(Shuffle::nothing);
  return window;
}

/// The fewest windows that hold these bytes.
std::vector<Window> cover(std::span<const int64_t> sources) {
  std::vector<size_t> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return sources[i]; });
  std::vector<Window> windows;
  for (const size_t i : order) {
    if (windows.empty() || sources[i] >= windows.back().offset + Shuffle::width) {
      windows.push_back(empty_window(sources[i]));
    }
    windows.back().take[i] = static_cast<std::uint8_t>(sources[i] - windows.back().offset);
  }
  return windows;
}

}  // namespace

Shuffle shuffle_for(const Pattern& strided) {
  const Pattern& item = strided.item();
  const int64_t items = Shuffle::width / std::gcd(item.size, Shuffle::width);
  if (strided.stride <= 0 || item.size > largest_item || strided.count < fewest_periods * items) {
    return {};
  }
  std::vector<int64_t> sources;
  size_t moves = 0;
  for (int64_t i = 0; i < items; ++i) {
    for_each_run(item, i * strided.stride, [&](int64_t offset, int64_t bytes) {
      moves += std::has_single_bit(static_cast<uint64_t>(bytes)) ? 1 : 2;
      for (int64_t byte = 0; byte < bytes; ++byte) sources.push_back(offset + byte);
    });
  }
  std::vector<std::vector<Window>> vectors;
  size_t windows = 0;
  for (size_t first = 0; first < sources.size(); first += Shuffle::width) {
    vectors.push_back(cover(std::span(sources).subspan(first, Shuffle::width)));
    windows = std::max(windows, vectors.back().size());
  }
  if (windows > Shuffle::most_windows || 2 * windows * vectors.size() > moves) return {};

  Shuffle shuffle{.items = items,
                  .spare_items = (Shuffle::width + strided.stride - 1) / strided.stride,
                  .windows = static_cast<int>(windows)};
  for (std::vector<Window>& vector : vectors) {
    vector.resize(windows, empty_window(vector[0].offset));
    shuffle.plan.insert(shuffle.plan.end(), vector.begin(), vector.end());
  }
  return shuffle;
}

}  // namespace mpibench::layout
