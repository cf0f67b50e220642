#pragma once

#include <optional>

#include "analysis/links/links.hpp"
#include "stats/outliers.hpp"

namespace mpibench::analysis {

stats::FenceRule rule_for(const LinkMatrix& matrix);

/// Finds what is typical of a matrix, and its groups of hosts, and marks the slow and the fast
/// links. With a `factor`, there is one limit for all links.
void judge_links(LinkMatrix& matrix, std::optional<double> factor);

}  // namespace mpibench::analysis
