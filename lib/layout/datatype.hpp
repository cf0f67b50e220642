#pragma once

#include "layout/layout.hpp"
#include "mpibench/mpi.hpp"

namespace mpibench::layout {

/// A committed datatype, from the MPI constructors that the tree names. Throws Skip if a count
/// doesn't fit MPI's int.
mpi::Datatype make_datatype(const Layout& layout);

/// A datatype for MPI_Pack and MPI_Unpack. Also throws Skip where they are known to crash.
mpi::Datatype make_datatype_to_pack(const Layout& layout);

}  // namespace mpibench::layout
