#pragma once

#include <string>

#include "scenario/plan.hpp"

namespace mpibench::scenario {

/// Keeps the methods whose "benchmark/method" holds a match of this ECMAScript expression. Throws
/// InputError if none does, or if the expression is wrong, too large or too slow.
void apply_filter(const std::string& filter, Plan& plan);

}  // namespace mpibench::scenario
