#pragma once

#include <vector>

#include "experiments/common/placed.hpp"
#include "kernels/cases.hpp"
#include "measure/mapping.hpp"

namespace mpibench::kernels {

/// The buffers that all cases share, and what their checks have found.
struct Bench {
  /// Throws RunError if the node lacks the memory.
  explicit Bench(const std::vector<Case>& cases);

  measure::Mapping memory;
  experiments::Placed buffer;
  Array packed;
  bool found_wrong_data = false;
};

/// Registers "CASE/OPERATION" with Google Benchmark for each operation. Both must outlive the run.
void register_operations(const Case& one, Bench& bench);

}  // namespace mpibench::kernels
