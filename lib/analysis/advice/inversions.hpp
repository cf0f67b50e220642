#pragma once

#include <optional>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

bool has_guideline(const Contest& contest, const std::string& method);

/// Where a method is clearly faster than a reference, or than one that needs no copy at all.
std::optional<Inversion> find_inversion(const Contest& contest, const Dataset& dataset);

}  // namespace mpibench::analysis
