#pragma once

#include "experiments/common/kit.hpp"
#include "layout/layout.hpp"

namespace mpibench::experiments {

/// A part of a message that is copied to or from a device, and sent, at one go.
struct Slice {
  Array array;
  std::vector<device::Rows> copies;
  int bytes = 0;

  void gather(const device::Stream& stream, std::byte* packed) const {
    for (const device::Rows& rows : copies)
      stream.gather(std::exchange(packed, packed + rows.bytes()), array.data(), rows);
  }
  void scatter(const device::Stream& stream, const std::byte* packed) const {
    for (const device::Rows& rows : copies)
      stream.scatter(array.data(), std::exchange(packed, packed + rows.bytes()), rows);
  }
};

/// How much of a message goes at a time: enough to hide a copy's cost, and so little that the first
/// and the last copy, which nothing hides, take a small part of the time.
int slice_bytes(int64_t message);

/// At least one. The layout's evenly spaced blocks become 2-D copies. Throws Skip if that leaves
/// too many.
std::vector<Slice> slices_of(Array array, const layout::Layout& layout, int most_bytes);
/// Of whole arrays, one after the other.
std::vector<Slice> slices_of(const std::vector<Array>& arrays);
/// All of a layout as one.
Slice slice_of(Array array, const layout::Layout& layout);
/// Throws Skip unless the device copies this to and from memory of its own, which it need not.
void try_on_device(const device::Stream& stream, const Slice& slice, std::byte* packed);

}  // namespace mpibench::experiments
