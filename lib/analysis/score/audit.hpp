#pragma once

#include "analysis/score/score.hpp"

namespace mpibench::analysis {

// What can be told of a bid's honesty from its files alone.

/// Finds the launches that repeat an earlier one's id or figures, at any site, and takes those that
/// repeat one of their own site out of it. Returns the flag of each site that has one.
std::map<SiteKey, Flag> remove_copies(const Dataset& dataset, std::vector<Site>& sites);

/// Rows that contradict themselves, launches that were planned and are not there, and launches from
/// several folders.
std::vector<Flag> audit(const Dataset& dataset, const Site& site);

}  // namespace mpibench::analysis
