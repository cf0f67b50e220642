#pragma once

#include <optional>

#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// Counts the rows whose columns can't all be true, however they were rounded.
std::optional<Flag> contradictions_in(const Dataset& dataset, const Site& site);

}  // namespace mpibench::analysis
