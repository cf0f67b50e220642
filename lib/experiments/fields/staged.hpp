#pragma once

#include <vector>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

/// The same arrays as views of one allocation. The widest come first, so that each view is aligned
/// whatever the lengths, with no padding to send.
struct Arena {
  Arena() = default;
  Arena(Paired& workload, const std::vector<Field>& fields);

  Array out, in;
  Parcels views;
};

/// The fields, with the buffers that the methods here stage them in.
struct Staged : Fields {
  explicit Staged(const Context& context);

  void pack(std::byte* buffer) const {
    for (const Field& field : fields) {
      std::memcpy(buffer, field.out.data(), field.bytes());
      buffer += field.bytes();
    }
  }
  void unpack(const std::byte* buffer) const {
    for (const Field& field : fields) {
      std::memcpy(field.in.data(), buffer, field.bytes());
      buffer += field.bytes();
    }
  }

  Arena arena;
  Array packed_out, packed_in;
};

}  // namespace mpibench::experiments
