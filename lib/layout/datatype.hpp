#pragma once

#include "layout/layout.hpp"
#include "mpi/handles.hpp"

namespace mpibench::layout {

/// A committed datatype, from the MPI constructors that the tree names. Throws Skip if a count
/// doesn't fit MPI's int.
mpi::Datatype make_datatype(const Layout& layout);

}  // namespace mpibench::layout
