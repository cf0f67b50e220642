#include "experiments/common/slices.hpp"

#include <fmt/format.h>

#include <climits>

#include "layout/pattern.hpp"
#include "support/error.hpp"

namespace mpibench::experiments {
namespace {

constexpr int64_t most_copies = 16384;

/// Adds a run of bytes to a 2-D copy. False if it doesn't fit, and so needs a copy of its own.
bool extend(device::Rows& rows, int64_t offset, int64_t bytes) {
  if (rows.rows == 1 && offset == rows.offset + rows.width) {
    rows.width += bytes;
    return true;
  }
  const int64_t pitch = rows.rows == 1 ? offset - rows.offset : rows.pitch;
  if (bytes != rows.width || pitch < bytes || pitch > INT_MAX ||
      offset != rows.offset + rows.rows * pitch)
    return false;
  rows.pitch = pitch;
  ++rows.rows;
  return true;
}

}  // namespace

int slice_bytes(int64_t message) {
  const int64_t even = round_up(message / 64, 4096);
  return static_cast<int>(std::min(message, std::clamp<int64_t>(even, 256 << 10, 4 << 20)));
}

std::vector<Slice> slices_of(Array array, const layout::Layout& layout, int most_bytes) {
  std::vector<Slice> slices{{array}};
  int64_t copies = 0;
  layout::for_each_run(layout::normalise(layout), 0, [&](int64_t offset, int64_t rest) {
    while (rest > 0) {
      if (slices.back().bytes == most_bytes) slices.push_back({array});
      Slice& slice = slices.back();
      const int64_t bytes = std::min<int64_t>(rest, most_bytes - slice.bytes);
      if (slice.copies.empty() || !extend(slice.copies.back(), offset, bytes)) {
        slice.copies.push_back({offset, bytes});
        if (++copies > most_copies + std::ssize(slices))
          throw Skip(fmt::format("would take more than {} copies", most_copies));
      }
      slice.bytes += static_cast<int>(bytes);
      offset += bytes;
      rest -= bytes;
    }
  });
  return slices;
}

std::vector<Slice> slices_of(const std::vector<Array>& arrays) {
  std::vector<Slice> slices;
  for (const Array& array : arrays) {
    int64_t at = 0;
    do {
      const auto bytes =
          static_cast<int>(std::min<int64_t>(slice_bytes(array.size()), array.size() - at));
      slices.push_back({array, {{at, bytes}}, bytes});
      at += bytes;
    } while (at < array.size());
  }
  return slices;
}

Slice slice_of(Array array, const layout::Layout& layout) {
  return slices_of(array, layout, mpi::to_count(layout.size())).front();
}

void try_on_device(const device::Stream& stream, const Slice& slice, std::byte* packed) {
  try {
    slice.gather(stream, packed);
    slice.scatter(stream, packed);
  } catch (const RunError& error) {
    throw Skip(std::string(error.what()) +
               ": the driver may refuse any pitch within a device; use `staged`");
  }
  stream.synchronize();
}

}  // namespace mpibench::experiments
