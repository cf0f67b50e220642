#pragma once

#include <string>

#include "scenario/plan.hpp"

namespace mpibench::show {

/// A C file with what the method needs for each layout of these benchmarks: a datatype, loops, or a
/// packer. With no method, a datatype and loops.
std::string code_for(const scenario::Request& request, const std::string& method);

}  // namespace mpibench::show
