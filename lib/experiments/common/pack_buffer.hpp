#pragma once

#include <cstddef>
#include <vector>

#include "mpibench/memory.hpp"

namespace mpibench::experiments {

/// Room for MPI_Pack. It is the staging buffer that the other methods use, unless the library asks
/// for more than that holds.
class PackBuffer {
 public:
  PackBuffer(Array staging, int bytes)
      : staging_(staging), own_(bytes > staging.size() ? bytes : 0) {}

  std::byte* data() { return own_.empty() ? staging_.data() : own_.data(); }

 private:
  Array staging_;
  std::vector<std::byte> own_;
};

}  // namespace mpibench::experiments
