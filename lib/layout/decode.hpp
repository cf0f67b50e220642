#pragma once

#include "layout/layout.hpp"

namespace mpibench::layout {

/// The layout of a datatype, with the library's own bounds. Its elements are bytes. Throws
/// InputError for a constructor that MPI did not have when this was written.
Layout decode(MPI_Datatype type);

}  // namespace mpibench::layout
