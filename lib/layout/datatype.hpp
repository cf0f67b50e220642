#pragma once

#include "layout/layout.hpp"
#include "mpibench/mpi.hpp"

namespace mpibench::layout {

/// A committed datatype, from the MPI constructors that the tree names. Throws Skip if a count
/// doesn't fit MPI's int.
mpi::Datatype make_datatype(const Layout& layout);

/// MPICH before 4.1 divides by the size of an empty type when it packs or unpacks one.
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
constexpr bool library_packs_empty_types = false;
#else
constexpr bool library_packs_empty_types = true;
#endif

/// A datatype for MPI_Pack and MPI_Unpack. Also throws Skip where they are known to crash.
mpi::Datatype make_datatype_to_pack(const Layout& layout);

}  // namespace mpibench::layout
