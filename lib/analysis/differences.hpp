#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace mpibench::analysis {

/// A setting that is not the same in two groups of launches, with its values in each.
struct Difference {
  std::string setting;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after);

}  // namespace mpibench::analysis
