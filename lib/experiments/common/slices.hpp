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

/// The size of a slice: large enough to outweigh a copy's fixed cost, and small enough that the
/// first and the last copy, which overlap with nothing, take little of the time.
int slice_bytes(int64_t message);

/// Cuts a layout into one or more slices. Evenly spaced blocks become 2-D copies. Throws Skip if
/// that leaves too many copies.
std::vector<Slice> slices_of(Array array, const layout::Layout& layout, int most_bytes);
/// Cuts whole arrays into slices, one array after the other.
std::vector<Slice> slices_of(const std::vector<Array>& arrays);
/// A whole layout as a single slice.
Slice slice_of(Array array, const layout::Layout& layout);
/// Tries the slice's 2-D copies within the device, and throws Skip if the driver refuses them.
void try_on_device(const device::Stream& stream, const Slice& slice, std::byte* packed);

}  // namespace mpibench::experiments
