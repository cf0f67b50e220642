#pragma once

#include <cstdint>
#include <vector>

namespace mpibench::layout {

/// `count` different numbers below `among`, in an order that depends on `among` and `seed` alone.
/// Scenarios name a workload by its seed, so the draw must never change.
std::vector<std::int64_t> draw_distinct(std::int64_t count, std::int64_t among, std::uint64_t seed);

}  // namespace mpibench::layout
