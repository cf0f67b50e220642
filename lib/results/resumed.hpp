#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "results/dataset.hpp"

namespace mpibench::results {

/// The runs that make up each launch, all oldest first. A run completes an earlier launch that has
/// its settings and a scenario of its own, but none of its rows: the launch just before it, or one
/// with its file and tags. `tracks` count in `runs`.
std::vector<std::vector<std::uint32_t>> runs_by_launch(const std::vector<Launch>& runs,
                                                       const std::vector<Track>& tracks);

}  // namespace mpibench::results
