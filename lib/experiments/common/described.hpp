#pragma once

#include <string>
#include <vector>

#include "layout/layout.hpp"

namespace mpibench::experiments {

/// A workload that sends layouts, for which `mpibench show` can write C code.
struct Described {
  struct Part {
    /// For the names in that code. Empty if there is one part alone.
    std::string name;
    layout::Layout layout;
  };

  virtual ~Described() = default;
  virtual std::vector<Part> parts() const = 0;
};

}  // namespace mpibench::experiments
