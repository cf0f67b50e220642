#pragma once

#include "layout/pack/plain.hpp"

namespace mpibench::layout {

/// Sets `pack` and `unpack` to the loops that were compiled for the nest's form and block length.
void choose_loops(LoopNest& nest);

}  // namespace mpibench::layout
