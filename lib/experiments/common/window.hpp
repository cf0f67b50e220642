#pragma once

#include <cstddef>

#include "mpibench/memory.hpp"
#include "mpibench/mpi.hpp"

namespace mpibench::experiments {

/// Calls MPI_Win_allocate, or MPI_Win_allocate_shared. Many installations have no one-sided support
/// on some networks, which is no reason to stop: it throws Skip.
mpi::Window allocate_window(MPI_Comm comm, int64_t bytes, std::byte** base, bool shared = false);
/// The same with MPI_Win_create, on memory that is there already.
mpi::Window create_window(MPI_Comm comm, std::byte* base, int64_t bytes);

/// The part of a shared window that belongs to a rank of `comm`. Null for a rank on another node.
const std::byte* shared_memory_of(MPI_Win window, MPI_Comm comm, int rank);

}  // namespace mpibench::experiments
