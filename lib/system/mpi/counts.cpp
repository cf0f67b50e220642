#include <dlfcn.h>
#include <fmt/format.h>

#include <climits>

#include "mpibench/mpi.hpp"
#include "support/error.hpp"

namespace mpibench::mpi {

int to_count(std::int64_t value) {
  if (value > INT_MAX || value < INT_MIN) {
    throw Skip(fmt::format("needs a count of {}, and MPI's int holds at most {}", value, INT_MAX));
  }
  return static_cast<int>(value);
}

int largest_tag() {
  int* bound = nullptr;
  int found = 0;
  PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  return found != 0 ? *bound : 32767;
}

Unit unit_for(std::int64_t largest, std::int64_t granularity) {
  if (largest <= INT_MAX) return {MPI_BYTE, 1};
  for (const Unit unit : {Unit{MPI_C_DOUBLE_COMPLEX, 16}, Unit{MPI_UINT64_T, 8},
                          Unit{MPI_UINT32_T, 4}, Unit{MPI_UINT16_T, 2}}) {
    if (granularity % unit.bytes == 0) return unit;
  }
  return {MPI_BYTE, 1};
}

void* find_call(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

Bytes::Bytes(std::int64_t bytes) {
  const Unit unit = unit_for(bytes, bytes);
  count = to_count(bytes / unit.bytes);
  type = unit.type;
}

}  // namespace mpibench::mpi
