#pragma once

#include <cstdint>
#include <vector>

#include "results/dataset.hpp"

namespace mpibench::results {

/// The runs that make up each launch, as indices into `runs`, all oldest first. A run belongs to
/// the launch that it `resumes`, unless it repeats a row of that launch. `tracks` count in `runs`.
std::vector<std::vector<std::uint32_t>> runs_by_launch(const std::vector<Launch>& runs,
                                                       const std::vector<Track>& tracks);

}  // namespace mpibench::results
