#pragma once

#include <vector>

#include "analysis/links/links.hpp"

namespace mpibench::analysis {

/// Blames a node where most of its links are slow, and the link itself otherwise. A node that is
/// slow at one size explains its slow links at every size.
std::vector<LinkFault> find_faults(const std::vector<LinkMatrix>& matrices);

}  // namespace mpibench::analysis
