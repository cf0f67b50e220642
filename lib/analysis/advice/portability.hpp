#pragma once

#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// For each series measured at several sites, over the sizes and methods that they share.
std::vector<Portability> compare_sites(const std::vector<Answer>& answers);

}  // namespace mpibench::analysis
