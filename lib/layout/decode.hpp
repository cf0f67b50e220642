#pragma once

#include "layout/layout.hpp"

namespace mpibench::layout {

/// What tells datatypes apart, at a fraction of the cost of decoding them.
struct Outline {
  bool derived = false;
  /// How many arguments its constructors had.
  int64_t arguments = 0;
  /// The same for types that differ only in where they start, or in how far apart distant parts
  /// lie.
  uint64_t hash = 0;
};
Outline outline(MPI_Datatype type);

/// The layout of a datatype, with the library's own bounds. Its elements are bytes. Throws
/// InputError for a constructor that MPI did not have when this was written.
Layout decode(MPI_Datatype type);

/// The same with the program's own element types, and nothing resized that need not be.
Layout decode_as_written(MPI_Datatype type);

}  // namespace mpibench::layout
