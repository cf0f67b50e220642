#pragma once

#include <string>
#include <vector>

#include "analysis/score/evidence.hpp"

namespace mpibench::analysis {

/// The launches of one point that stand out from their fellows, for better or worse.
struct Strays {
  struct Stray {
    LaunchFigure figure;
    /// The median of its fellows' figures.
    double usual = 0;
  };
  std::string point;
  const Metric* metric = nullptr;
  std::int64_t of_launches = 0;
  /// The farthest first.
  std::vector<Stray> launches;
};

Strays strays_of(const Dataset& dataset, const Site& site, const SpecPoint& point,
                 const Parts& parts);

}  // namespace mpibench::analysis
