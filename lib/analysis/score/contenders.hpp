#pragma once

#include <optional>
#include <vector>

#include "analysis/score/evidence.hpp"

namespace mpibench::analysis {

/// A system that ran a point of the spec under several settings becomes one site for each. What it
/// ran only under a setting that is none of those counts for all of them.
std::vector<Site> split_by_setting(std::vector<Site> systems, const Dataset& dataset,
                                   const Spec& spec);

/// The entry of the spec's `costs` that names the site most closely, or null. A system's name
/// covers all of its libraries and settings.
const std::pair<const std::string, double>* cost_of(const Site& site, const Spec& spec);

/// Of a system with several settings, the one that ran first. Throws InputError if there is none.
std::optional<size_t> find_reference(const Spec& spec, const std::vector<Site>& sites);

}  // namespace mpibench::analysis
