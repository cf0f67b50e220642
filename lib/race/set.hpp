#pragma once

#include <cstdint>
#include <vector>

#include "race/side.hpp"

namespace mpibench::race {

/// Launches every side once, and lets them take turns. If that fails, it says why on standard
/// error, ends every process, sets the unfinished results aside and returns false. A side may be
/// silent for `timeout` seconds.
bool run_set(const std::vector<Side>& sides, const fs::path& folder, size_t number, size_t planned,
             std::uint64_t seed, double timeout);

}  // namespace mpibench::race
