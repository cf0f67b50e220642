#pragma once

#include <cstddef>

namespace mpibench::device::cuda {

// The little that mpibench uses of CUDA's driver API, declared here so that building needs no CUDA.
// tests/cuda/declarations.cpp holds it against the toolkit's headers.

using Result = int;
using Address = unsigned long long;
using Context = struct OpaqueContext*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;

constexpr Result success = 0;
constexpr unsigned attach_global = 1, non_blocking = 1, without_timing = 2;
constexpr int unified_memory = 4;

struct Copy2d {
  struct End {
    size_t x = 0, y = 0;
    int memory_type = unified_memory;
    void* host = nullptr;
    Address address = 0;
    void* array = nullptr;
    size_t pitch = 0;
  };
  End from, to;
  size_t width = 0, height = 0;
};

// CALL(name, the suffix of its symbol, the CUDA version of that form, parameters...)
#define MPIBENCH_CUDA_CALLS(CALL)                                                          \
  CALL(cuInit, , 2000, unsigned)                                                           \
  CALL(cuGetErrorName, , 6000, Result, const char**)                                       \
  CALL(cuDriverGetVersion, , 2020, int*)                                                   \
  CALL(cuDeviceGetCount, , 2000, int*)                                                     \
  CALL(cuDeviceGet, , 2000, int*, int)                                                     \
  CALL(cuDeviceGetName, , 2000, char*, int, int)                                           \
  CALL(cuDeviceGetPCIBusId, , 4010, char*, int, int)                                       \
  CALL(cuDevicePrimaryCtxRetain, , 7000, Context*, int)                                    \
  CALL(cuCtxSetCurrent, , 4000, Context)                                                   \
  CALL(cuMemGetInfo, _v2, 3020, size_t*, size_t*)                                          \
  CALL(cuMemAlloc, _v2, 3020, Address*, size_t)                                            \
  CALL(cuMemAllocManaged, , 6000, Address*, size_t, unsigned)                              \
  CALL(cuMemFree, _v2, 3020, Address)                                                      \
  CALL(cuMemHostAlloc, , 2020, void**, size_t, unsigned)                                   \
  CALL(cuMemFreeHost, , 2000, void*)                                                       \
  CALL(cuMemcpyAsync, , 4000, Address, Address, size_t, Stream)                            \
  CALL(cuMemcpy2DAsync, _v2, 3020, const Copy2d*, Stream)                                  \
  CALL(cuMemPrefetchAsync, , 8000, Address, size_t, int, Stream)                           \
  CALL(cuModuleLoadData, , 2000, Module*, const void*)                                     \
  CALL(cuModuleGetFunction, , 2000, Function*, Module, const char*)                        \
  CALL(cuLaunchKernel, , 4000, Function, unsigned, unsigned, unsigned, unsigned, unsigned, \
       unsigned, unsigned, Stream, void**, void**)                                         \
  CALL(cuCtxGetStreamPriorityRange, , 5050, int*, int*)                                    \
  CALL(cuStreamCreateWithPriority, , 5050, Stream*, unsigned, int)                         \
  CALL(cuStreamSynchronize, , 2000, Stream)                                                \
  CALL(cuStreamDestroy, _v2, 4000, Stream)                                                 \
  CALL(cuEventCreate, , 2000, Event*, unsigned)                                            \
  CALL(cuEventRecord, , 2000, Event, Stream)                                               \
  CALL(cuEventSynchronize, , 2000, Event)                                                  \
  CALL(cuEventDestroy, _v2, 4000, Event)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MPIBENCH_MEMBER(name, suffix, version, ...) Result (*name)(__VA_ARGS__) = nullptr;
  MPIBENCH_CUDA_CALLS(MPIBENCH_MEMBER)
#undef MPIBENCH_MEMBER
};

}  // namespace mpibench::device::cuda
