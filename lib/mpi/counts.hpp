#pragma once

#include <mpi.h>

#include <cstdint>

namespace mpibench::mpi {

/// The value as MPI-3.1's `int`. Throws Skip if it doesn't fit, so that no count ever wraps.
int to_count(std::int64_t value);

/// A predefined type that moves raw bytes, and its size.
struct Unit {
  MPI_Datatype type;
  int bytes;
};

/// MPI_BYTE if `largest` bytes fit a count, else the widest type that divides `granularity`.
Unit unit_for(std::int64_t largest, std::int64_t granularity);

/// So many raw bytes, as a count and a type. Throws Skip if MPI can't express them.
struct Bytes {
  explicit Bytes(std::int64_t bytes);

  int count;
  MPI_Datatype type;
};

}  // namespace mpibench::mpi
