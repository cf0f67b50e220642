#pragma once

#include "layout/layout.hpp"

namespace mpibench::layout {

/// Whether a type with this combiner is an element, and no derived type.
bool is_predefined(int combiner);

/// The layout of a datatype, with the library's own bounds. Its elements are bytes. Throws
/// InputError for a constructor that MPI did not have when this was written.
Layout decode(MPI_Datatype type);

/// The same with the program's own element types, and nothing resized that need not be.
Layout decode_as_written(MPI_Datatype type);

}  // namespace mpibench::layout
