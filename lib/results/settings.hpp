#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "results/dataset.hpp"

namespace mpibench::results {

/// Fills in each launch's `setting`. Launches of one system and library are kept apart by the
/// thread level and those of MPI's settings in which they differ while they measure the same point.
void tell_settings_apart(std::vector<Launch>& launches, const std::vector<Track>& tracks);

/// Whatever is recorded of these launches and is not the same for all of them.
Variations variations_among(const std::vector<Launch>& launches,
                            std::span<const std::uint32_t> some);

}  // namespace mpibench::results
