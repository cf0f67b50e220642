#pragma once

#include <vector>

#include "measure/settings.hpp"
#include "mpibench/parameter.hpp"

namespace mpibench::scenario {

/// The keys that may stand in [measure] as well as in any benchmark. The field's standard tests
/// differ in a default.
const std::vector<Parameter>& measure_keys(bool standard_test = false);

measure::Settings settings_from(const Value& parameters);

}  // namespace mpibench::scenario
