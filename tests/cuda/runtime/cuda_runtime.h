#pragma once

// Just enough of CUDA's runtime to run studies/programs/halo_cuda.cu on the host. All is done at
// once.

#include <cstdlib>
#include <cstring>
#include <tuple>

#define __global__
#define __device__
#define __host__

using cudaStream_t = int;
using cudaEvent_t = int;
enum cudaError_t { cudaSuccess };
enum { cudaMemcpyDefault, cudaStreamNonBlocking, cudaEventDisableTiming };

struct dim3 {
  explicit dim3(unsigned wide = 1, unsigned high = 1) : x(wide), y(high) {}
  unsigned x, y;
};
inline dim3 blockIdx, threadIdx;

inline const char* cudaGetErrorString(cudaError_t) { return ""; }
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
inline cudaError_t cudaFree(void*) { return cudaSuccess; }
inline cudaError_t cudaMalloc(double** pointer, size_t bytes) {
  return *pointer = static_cast<double*>(std::malloc(bytes)), cudaSuccess;
}
inline cudaError_t cudaMallocHost(double** pointer, size_t bytes) {
  return cudaMalloc(pointer, bytes);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, int, cudaStream_t) {
  return std::memcpy(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, int) {
  return *stream = 0, cudaSuccess;
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, int) {
  return *event = 0, cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                             void** arguments, size_t, cudaStream_t) {
  const auto next = [&] { return *arguments++; };
  const std::tuple<Parameters...> copies{*static_cast<Parameters*>(next())...};
  for (blockIdx.y = 0; blockIdx.y < blocks.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) {
      for (threadIdx.x = 0; threadIdx.x < threads.x; ++threadIdx.x) std::apply(kernel, copies);
    }
  }
  return cudaSuccess;
}
