#pragma once

#include "analysis/score/score.hpp"

namespace mpibench::analysis {

/// The keys in which two sites' scenarios differ: all of them where both have manifests, and
/// otherwise those that show in the rows.
std::vector<Flag::Key> differing_keys(const Dataset& dataset, const Site& site,
                                      const Site& standard);

}  // namespace mpibench::analysis
