#pragma once

// What the two halves of the simulated driver share.

#include <deque>
#include <functional>

#include "device/cuda.hpp"

namespace simulated {

using namespace mpibench::device::cuda;

constexpr Result invalid_value = 1, out_of_memory = 2, no_device = 100, invalid_device = 101,
                 invalid_context = 201, invalid_ptx = 218, no_compiler = 221, not_found = 500,
                 illegal_address = 700, misaligned_address = 716, not_permitted = 800;

bool has_fault(const char* name);
bool has_context();

/// Where the host finds the bytes that a kernel accesses. Throws the Result if it may not.
char* bytes_for_kernel(const void* address, size_t bytes, size_t alignment);

}  // namespace simulated

struct mpibench::device::cuda::OpaqueStream {
  bool is_first = false, has_kernels = false;
  std::deque<std::function<void()>> pending;
  size_t done = 0;
};
