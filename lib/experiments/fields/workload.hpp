#pragma once

#include <vector>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

/// The same arrays as views of one allocation. The widest come first, so that each view is aligned
/// whatever the lengths, with no padding to send.
struct Arena {
  explicit Arena(Fields& d);

  Array out, in;
  Parcels views;
};

/// The fields, with the loops that the methods here pack them with.
struct FieldArrays : Fields {
  explicit FieldArrays(const Context& context);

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
};

}  // namespace mpibench::experiments
