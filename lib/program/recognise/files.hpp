#pragma once

#include "program/recognise/recognise.hpp"

namespace mpibench::recognise {

std::string benchmark_text(const Benchmark& benchmark);
std::string scenario_text(const Recognised& recognised);
/// For `score`, with each point weighted by its time outside waiting.
std::string spec_text(const Recognised& recognised);

}  // namespace mpibench::recognise
