#pragma once

#include <mpi.h>

// Persistent collectives, sessions and MPI_Isendrecv. Open MPI 5 has them, though it does not claim
// all of MPI-4.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define MPIBENCH_HAS_MPI_4_CALLS
#endif
