#pragma once

#include <optional>
#include <variant>

#include "device/launches.hpp"
#include "layout/layout.hpp"
#include "layout/pack/tuned.hpp"

namespace mpibench::layout {

/// The layout as loops around rows of one length, with an index list where they are not evenly
/// spaced. Nothing if that list would be far longer than a list of its blocks.
std::optional<device::Nest> nest_of(const Layout& layout);

/// Packs any layout with one launch of a kernel. Throws Skip if the device can't.
class DevicePacker {
 public:
  /// Arrays on the host, as at one end of a pair, are packed at once by the CPU.
  DevicePacker(const Layout& layout, Space space);

  /// An estimate of the host memory that planning takes.
  static int64_t bytes_to_plan(const Layout& layout);

  void pack(const device::Stream& stream, const std::byte* array, std::byte* packed) const;
  void unpack(const device::Stream& stream, const std::byte* packed, std::byte* array) const;

 private:
  using Packer = std::variant<device::CopyKernel, device::RunKernel, TunedPacker>;
  static Packer choose(const Layout& layout, Space space);

  Packer packer_;
};

}  // namespace mpibench::layout
