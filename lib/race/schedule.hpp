#pragma once

#include <cstdint>
#include <vector>

namespace mpibench::race {

enum class Turn { baseline, candidate };

/// The order of `ab`'s launches: pairs of one a side, so that a drifting machine meets both sides
/// alike. Each side goes first in half of the pairs, and which half is drawn at random.
std::vector<Turn> balanced_order(std::int64_t launches, std::uint64_t seed);

}  // namespace mpibench::race
