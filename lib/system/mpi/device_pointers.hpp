#pragma once

#include <string>

namespace mpibench::mpi {

/// "yes" or "no" replace the detection, and "auto" leaves it.
void assume_cuda_aware(const std::string& answer);

/// Throws Skip, with the remedy, unless the library takes device pointers.
void require_cuda_aware();

/// The same, for the `calls` in which even a CUDA-aware Open MPI does not take device pointers.
void require_cuda_aware_in(const std::string& calls);

}  // namespace mpibench::mpi
