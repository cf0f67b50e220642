#pragma once

#include "layout/layout.hpp"

namespace mpibench::layout {

/// How many blocks `overlaps` lists, where the structure of a layout doesn't settle the question.
constexpr int64_t max_interleaved_blocks = int64_t{1} << 24;

/// Whether some byte appears twice, which MPI forbids in a receive. The answer is exact. Throws
/// InputError, with no place, if it takes more than `max_interleaved_blocks`.
bool overlaps(const Layout& layout);

}  // namespace mpibench::layout
