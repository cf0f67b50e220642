#pragma once

#include <mpi.h>

#include "system/mpi/library.hpp"

// The calls of MPI-4 that mpibench makes. They are weak, and so null in a library that lacks them:
// one build runs on old and new libraries, and calls either directly.

// clang-format off
extern "C" {
[[gnu::weak]] int MPI_Barrier_init(MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Bcast_init(void*, int, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Gather_init(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Gatherv_init(const void*, int, MPI_Datatype, void*, const int*, const int*, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Scatter_init(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Scatterv_init(const void*, const int*, const int*, MPI_Datatype, void*, int, MPI_Datatype, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Allgather_init(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Allgatherv_init(const void*, int, MPI_Datatype, void*, const int*, const int*, MPI_Datatype, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Alltoall_init(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Alltoallv_init(const void*, const int*, const int*, MPI_Datatype, void*, const int*, const int*, MPI_Datatype, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Alltoallw_init(const void*, const int*, const int*, const MPI_Datatype*, void*, const int*, const int*, const MPI_Datatype*, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Reduce_init(const void*, void*, int, MPI_Datatype, MPI_Op, int, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Allreduce_init(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Reduce_scatter_init(const void*, void*, const int*, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Reduce_scatter_block_init(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info, MPI_Request*);
[[gnu::weak]] int MPI_Scan_init(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info, MPI_Request*);

[[gnu::weak]] int PMPI_Type_get_envelope_c(MPI_Datatype, MPI_Count*, MPI_Count*, MPI_Count*, MPI_Count*, int*);
[[gnu::weak]] int PMPI_Type_get_contents_c(MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count, int*, MPI_Aint*, MPI_Count*, MPI_Datatype*);
}
// clang-format on

namespace mpibench::mpi {

inline bool has_persistent_collectives() { return MPI_Allreduce_init != nullptr; }
inline bool has_large_counts() { return PMPI_Type_get_envelope_c != nullptr; }

/// The library's name if its persistent collectives are known to go wrong, or else an empty text.
inline std::string library_with_persistent_defects() {
  if (library_is("MPICH", "4.0", "4.1")) return "MPICH 4.0";
  return library_is(intel_mpi, "2021", "2021.20") ? "Intel MPI 2021" : "";
}

constexpr const char* no_persistent_collectives =
    "this MPI library has no persistent collectives, which came with MPI-4";

}  // namespace mpibench::mpi
