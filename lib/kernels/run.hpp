#pragma once

#include <string>
#include <vector>

#include "scenario/plan.hpp"
#include "support/error.hpp"

namespace mpibench::kernels {

/// Times the local operations on each layout of the scenarios, in this process alone. `flags` are
/// Google Benchmark's.
ExitCode run_kernels(const scenario::Request& request, std::vector<std::string> flags, bool force);

}  // namespace mpibench::kernels
