#pragma once

#include <string>

#include "results/dataset.hpp"

namespace mpibench::report {

/// Google Benchmark's JSON, with a benchmark for each point and a repetition for each launch.
/// Points without a time are left out, since that format's readers would take them for 0 ns.
std::string as_gbench(const results::Dataset& dataset);

}  // namespace mpibench::report
