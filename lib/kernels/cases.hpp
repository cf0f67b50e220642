#pragma once

#include <string>
#include <vector>

#include "experiments/datatype/ends.hpp"
#include "scenario/plan.hpp"

namespace mpibench::kernels {

/// One point of a `datatype` benchmark.
struct Case {
  /// "benchmark/bytes", with the parameters that differ in between where that is not unique.
  std::string name;
  experiments::Ends ends;
};

/// Throws InputError if the scenarios have no such benchmark.
std::vector<Case> read_cases(const scenario::Request& request);

}  // namespace mpibench::kernels
