#pragma once

#include "analysis/score/score.hpp"

namespace mpibench::analysis {

// What can be told of a bid's honesty from its files alone.

/// Finds the launches that repeat an earlier one's figures under another id, at any site, and takes
/// them out of their sites. Returns the flags of each site.
std::vector<std::vector<Flag>> remove_copies(const Dataset& dataset, std::vector<Site>& sites);

/// Rows that contradict themselves, launches that were planned and are not there, and launches from
/// several folders.
std::vector<Flag> audit(const Dataset& dataset, const Site& site);

}  // namespace mpibench::analysis
