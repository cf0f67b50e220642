#include "layout/pack/tuned.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "layout/pack/step.hpp"

namespace mpibench::layout {
namespace {

using Kind = Pattern::Kind;
using Step = TunedPacker::Step;

constexpr int64_t cache_line = 64;
constexpr int64_t tile_bytes = 8192;  // of records, which stay in L1 from one member to the next
constexpr int64_t transposed_tile = 16;

/// Runs the steps in one direction. Below, `buffer` is a step's own origin, with its offset added.
template <Direction Way>
struct Copier {
  static void whole(const Step& step, std::byte* buffer, std::byte* packed) {
    if (step.kind != Kind::sequence) return single(step, buffer, packed);
    for (const Step& part : step.parts) {
      single(part, buffer + part.offset, packed);
      packed += part.size;
    }
  }

  /// The packed bytes from `begin` up to `end`: whole entries between two that may be cut.
  static void part(const Step& step, std::byte* buffer, std::byte* chunk, int64_t begin,
                   int64_t end) {
    if (step.kind == Kind::run) return bytes(buffer + begin, chunk, end - begin);
    const auto start = [&](int64_t i) {
      return step.starts.empty() ? i * step.item().size : step.starts[i];
    };
    const auto entry_at = [&](int64_t byte) -> int64_t {
      if (step.starts.empty()) return byte / step.item().size;
      return std::ranges::upper_bound(step.starts, byte) - step.starts.begin() - 1;
    };
    for (int64_t at = begin; at < end;) {
      const int64_t first = entry_at(at);
      const int64_t complete = at == start(first) ? entry_at(end) - first : 0;
      const int64_t next = complete > 0 ? start(first + complete) : std::min(end, start(first + 1));
      if (complete > 0) {
        entries(step, buffer, chunk + (at - begin), first, complete);
      } else {
        cut_entry(step, first, buffer, chunk + (at - begin), at - start(first),
                  next - start(first));
      }
      at = next;
    }
  }

 private:
  static void single(const Step& step, std::byte* buffer, std::byte* packed) {
    if (step.direct[Way] != nullptr) return step.direct[Way](buffer, packed, step.all, step.block);
    if (step.kind == Kind::run) return bytes(buffer, packed, step.size);
    entries(step, buffer, packed, 0, step.count);
  }

  static void bytes(std::byte* buffer, std::byte* packed, int64_t size) {
    if (size == 0) return;
    std::memcpy(Way == packing ? packed : buffer, Way == packing ? buffer : packed, size);
  }

  static int64_t position(const Items& items, int64_t i) {
    return items.offsets == nullptr ? i * items.stride : items.offsets[i];
  }

  /// Where an entry of any step but a ragged one begins, and what it is.
  static std::pair<int64_t, const Step*> entry(const Step& step, int64_t i) {
    if (step.kind == Kind::sequence) return {step.parts[i].offset, &step.parts[i]};
    return {step.kind == Kind::listed ? step.index[i] : i * step.stride, &step.item()};
  }

  static void cut_entry(const Step& step, int64_t i, std::byte* buffer, std::byte* chunk,
                        int64_t begin, int64_t end) {
    if (step.kind != Kind::ragged) {
      const auto [offset, inner] = entry(step, i);
      return part(*inner, buffer + offset, chunk, begin, end);
    }
    buffer += step.offsets[i];
    const int64_t size = step.item().size;
    if (is_dense(step)) return bytes(buffer + begin, chunk, end - begin);
    for (int64_t at = begin; at < end; at = (at / size + 1) * size) {
      const int64_t k = at / size;
      part(step.item(), buffer + k * step.stride, chunk + (at - begin), at - k * size,
           std::min(size, end - k * size));
    }
  }

  static bool is_dense(const Step& step) {
    return step.item().kind == Kind::run && step.item().size == step.stride;
  }

  /// `count` whole entries of a step, from its `first` on.
  static void entries(const Step& step, std::byte* buffer, std::byte* packed, int64_t first,
                      int64_t count) {
    const Step& item = step.item();
    if (step.kind == Kind::strided) {
      Items items{count, step.stride, item.size};
      buffer += first * step.stride;
      const VectorKernel vector = step.vector[Way];
      const int64_t done = vector == nullptr ? 0 : vector(buffer, packed, items, step.shuffle);
      items.count -= done;
      return repeat(item, buffer + done * step.stride, packed + done * item.size, items);
    }
    if (step.kind == Kind::listed) {
      return repeat(item, buffer, packed, {count, 0, item.size, &step.index[first]});
    }
    if (step.kind == Kind::ragged && is_dense(step)) {
      return item.copy[Way].ragged(buffer, packed,
                                   {count, &step.offsets[first], &step.starts[first]});
    }
    for (int64_t i = first; i < first + count; ++i) {
      const int64_t size = step.starts[i + 1] - step.starts[i];
      if (step.kind == Kind::ragged) {
        repeat(item, buffer + step.offsets[i], packed, {size / item.size, step.stride, item.size});
      } else {
        single(step.parts[i], buffer + step.parts[i].offset, packed);
      }
      packed += size;
    }
  }

  /// A step at each of `items`.
  static void repeat(const Step& step, std::byte* buffer, std::byte* packed, const Items& items) {
    if (step.kind == Kind::run) {
      const CopyKernels& kernels = step.copy[Way];
      const auto kernel = items.offsets == nullptr ? kernels.strided : kernels.listed;
      return kernel(buffer, packed, items, step.size);
    }
    if (const int64_t tile = tile_for(step, items); tile > 1) {
      const bool by_lines =
          !step.is_record && step.style[Way] != Style::usual && step.direct[Way] != nullptr;
      return by_lines ? transpose(step, buffer, packed, items)
                      : inside_out(step, buffer, packed, items, tile);
    }
    if (step.direct[Way] != nullptr && step.kind == Kind::strided && items.offsets == nullptr) {
      return step.item().copy[Way].rows(buffer, packed, items, step.all, step.block);
    }
    for (int64_t i = 0; i < items.count; ++i, packed += items.packed_stride) {
      whole(step, buffer + position(items, i), packed);
    }
  }

  /// How many items to take at a time if the loop over them is better inside the step's own.
  static int64_t tile_for(const Step& step, const Items& items) {
    if (step.is_record && items.count > step.count) {
      return tile_bytes / std::max(step.size, cache_line);
    }
    const bool transposed = step.kind == Kind::strided && items.offsets == nullptr &&
                            std::abs(items.stride) < cache_line &&
                            std::abs(step.stride) >= cache_line;
    return transposed && items.count > 1 ? transposed_tile : 1;
  }

  /// A few columns at a time, and of those as many rows as fill a line of the packed buffer. Each
  /// line is then used up at once, however the strides collide in the cache.
  static void transpose(const Step& column, std::byte* buffer, std::byte* packed,
                        const Items& columns) {
    const int64_t rows = std::max<int64_t>(cache_line / column.block, 1);
    const int64_t tile = column.style[Way] == Style::wide        ? 2 * transposed_tile
                         : column.style[Way] == Style::gathering ? transposed_tile / 2
                                                                 : transposed_tile;
    const auto kernel = copy_kernels(Way, column.block).rows;
    for (int64_t first = 0; first < columns.count; first += tile) {
      const Items some{std::min(tile, columns.count - first), columns.stride,
                       columns.packed_stride};
      for (int64_t row = 0; row < column.count; row += rows) {
        std::byte* corner = buffer + first * columns.stride + row * column.stride;
        for (int64_t i = rows; i < 2 * rows && column.style[Way] != Style::plain; ++i) {
          for (int64_t at = 0; at < some.count * columns.stride; at += cache_line)
            __builtin_prefetch(corner + i * column.stride + at, Way == unpacking);
        }
        kernel(corner, packed + first * columns.packed_stride + row * column.block, some,
               {std::min(rows, column.count - row), column.stride}, column.block);
      }
    }
  }

  static void inside_out(const Step& step, std::byte* buffer, std::byte* packed, const Items& items,
                         int64_t tile) {
    for (int64_t first = 0; first < items.count; first += tile) {
      Items some = items;
      some.count = std::min(tile, items.count - first);
      if (some.offsets != nullptr) some.offsets += first;
      std::byte* next = packed + first * items.packed_stride;
      for (int64_t i = 0; i < step.count; ++i) {
        const auto [offset, inner] = entry(step, i);
        repeat(*inner, buffer + first * items.stride + offset, next, some);
        next += inner->size;
      }
    }
  }
};

/// Both directions share their code, which writes to only one of its two buffers.
std::byte* source(const std::byte* bytes) { return const_cast<std::byte*>(bytes); }

}  // namespace

TunedPacker::TunedPacker(const Layout& layout) : root_(std::make_shared<Step>(normalise(layout))) {}

void TunedPacker::pack(const std::byte* buffer, std::byte* packed) const {
  Copier<packing>::whole(*root_, source(buffer) + root_->offset, packed);
}

void TunedPacker::unpack(const std::byte* packed, std::byte* buffer) const {
  Copier<unpacking>::whole(*root_, buffer + root_->offset, source(packed));
}

void TunedPacker::pack(const std::byte* buffer, std::byte* chunk, int64_t begin,
                       int64_t end) const {
  Copier<packing>::part(*root_, source(buffer) + root_->offset, chunk, begin, end);
}

void TunedPacker::unpack(const std::byte* chunk, std::byte* buffer, int64_t begin,
                         int64_t end) const {
  Copier<unpacking>::part(*root_, buffer + root_->offset, source(chunk), begin, end);
}

}  // namespace mpibench::layout
