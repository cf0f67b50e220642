#pragma once

#include <span>

#include "analysis/score/evidence.hpp"

namespace mpibench::analysis {

/// The values of the column `tool` in the rows that the point selects.
std::set<std::string> tools_for(const SpecPoint& point, std::span<const Site> sites);

/// Where tools are mixed, a collective operation goes by the mean over its ranks, which all have,
/// and a point on which they are known to differ gets its `disagreement`.
Spec for_mixed_tools(Spec spec, std::span<const Site> sites, const results::Catalogue& catalogue);

}  // namespace mpibench::analysis
