#pragma once

#include <optional>
#include <vector>

#include "analysis/score/evidence.hpp"

namespace mpibench::analysis {

// It is the slow runs that time out, so an imported run that lacks a size must not just drop out.

/// The imported rows that the point would select if it named no size, with those of failed runs.
std::vector<const Result*> imported_for(const Site& site, const SpecPoint& point);

/// The gap that the site's imported runs leave if they started the point's test and lack its size.
std::optional<Shortfall> unfinished_runs(const Dataset& dataset, const Site& site,
                                         const SpecPoint& point, const Parts& parts);

}  // namespace mpibench::analysis
