#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {

/// Each method's time over that of the best, by size.
struct Losses {
  struct Size {
    std::int64_t bytes = 0;
    /// Never empty.
    std::map<std::string, stats::Estimate> by_method;
  };

  /// The first is preferred in a tie.
  Methods methods;
  std::vector<Size> sizes;
};

Losses losses_of(const Contest& contest, const Methods& methods);

/// Splits the sizes into ranges with one method each. A change of method has to save more than
/// the intervals leave in doubt, so noise makes none, while a large gain at one size does.
std::vector<Compromise> split_by_winner(const Losses& losses, double tie = results::tie_margin);

/// Of the methods measured at every size, the one whose worst loss is least.
std::optional<Compromise> best_single(const Losses& losses);

}  // namespace mpibench::analysis
