#pragma once

#include <string>

#include "mpibench/memory.hpp"

namespace mpibench::mpi {

/// "yes" or "no" replace the detection, and "auto" leaves it.
void assume_cuda_aware(const std::string& answer);

/// Whether some method may hand the library a device pointer.
bool takes_device_pointers();

/// Throws Skip, with the remedy, unless the library takes pointers to this memory.
void require_cuda_aware(Space space);

/// The same, for the `calls` in which even a CUDA-aware Open MPI does not take device pointers.
void require_cuda_aware_in(const std::string& calls, Space space);

/// How the library moves a device's data, such as "ob1 with smcuda". Empty where it doesn't tell.
std::string device_path();

/// Whether it is known to copy through the host between two devices of a node.
bool lacks_cuda_ipc();

}  // namespace mpibench::mpi
