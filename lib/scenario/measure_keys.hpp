#pragma once

#include <vector>

#include "measure/settings.hpp"
#include "mpibench/parameter.hpp"

namespace mpibench::scenario {

/// The keys that may stand in [measure] as well as in any benchmark.
const std::vector<Parameter>& measure_keys();

measure::Settings settings_from(const Value& parameters);

}  // namespace mpibench::scenario
