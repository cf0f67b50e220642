// The simulated driver's kernels: the source of the real ones, run by one thread after the other.

#include <cstring>
#include <map>
#include <string>
#include <tuple>

#include "simulated.hpp"

using namespace simulated;

namespace {

struct Dimensions {
  unsigned x = 0, y = 0;
} blockIdx, threadIdx;

/// A block runs twice if it has a barrier: up to that, and then whole. So a kernel may have one
/// barrier, before which it writes only shared memory.
bool passes_barrier = false, met_barrier = false;

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, bytes_for_kernel(from, sizeof(T), alignof(T)), sizeof(T));
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(bytes_for_kernel(to, sizeof(T), alignof(T)), &value, sizeof(T));
}

}  // namespace

#define MPIBENCH_SIMULATED
#define __global__
#define __device__
#define __shared__ static
#define __syncthreads() \
  if (!passes_barrier) return static_cast<void>(met_barrier = true)
#include "device/kernels/kernels.cu"  // NOLINT(*-suspicious-include)

struct mpibench::device::cuda::OpaqueFunction {
  /// Copies a launch's arguments, and gives what each thread then runs.
  std::function<std::function<void()>(void**)> bind;
};

struct mpibench::device::cuda::OpaqueModule {
  std::string ptx;
};

namespace {

template <class... Parameters>
OpaqueFunction function_of(void (*kernel)(Parameters...)) {
  return {[kernel](void** arguments) {
    const auto next = [&] { return *arguments++; };
    const std::tuple<Parameters...> copies{*static_cast<Parameters*>(next())...};
    return [kernel, copies] { std::apply(kernel, copies); };
  }};
}

void run_block(const std::function<void()>& thread, Dimensions threads) {
  met_barrier = false;
  for (const bool passes : {false, true}) {
    if (passes && !met_barrier) return;
    passes_barrier = passes;
    for (threadIdx.y = 0; threadIdx.y < threads.y; ++threadIdx.y) {
      for (threadIdx.x = 0; threadIdx.x < threads.x; ++threadIdx.x) thread();
    }
  }
}

}  // namespace

extern "C" {

Result cuModuleLoadData(Module* module, const void* image) {
  static OpaqueModule only;
  if (!has_context()) return invalid_context;
  if (has_fault("no_compiler")) return no_compiler;
  only.ptx = static_cast<const char*>(image);
  return *module = &only, only.ptx.find("\n.version ") != std::string::npos ? success : invalid_ptx;
}

Result cuModuleGetFunction(Function* function, Module module, const char* name) {
#define KERNEL(name) \
  { #name, function_of(mpibench::device::kernels::name) }
  static std::map<std::string, OpaqueFunction> all{
      KERNEL(copy_boxes), KERNEL(copy_runs), KERNEL(turn_1),  KERNEL(turn_2), KERNEL(turn_4),
      KERNEL(turn_8),     KERNEL(turn_16),   KERNEL(sweep_4), KERNEL(sweep_8)};
  if (!all.contains(name) ||
      module->ptx.find(std::string(".entry ") + name + '(') == std::string::npos)
    return not_found;
  return *function = &all.at(name), success;
}

Result cuLaunchKernel(Function function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                      unsigned threads_x, unsigned threads_y, unsigned threads_z,
                      unsigned shared_bytes, Stream stream, void** arguments, void** extra) {
  const auto is_up_to = [](size_t count, size_t most) { return count >= 1 && count <= most; };
  if (!is_up_to(blocks_x, 0x7fff'ffff) || !is_up_to(blocks_y, 65535) ||
      !is_up_to(size_t{threads_x} * threads_y, 1024))
    return invalid_value;
  // The real driver allows these, but they are not simulated.
  if (blocks_z != 1 || threads_z != 1 || shared_bytes != 0 || extra != nullptr || stream == nullptr)
    return invalid_value;
  stream->has_kernels = true;
  stream->pending.emplace_back([=, thread = function->bind(arguments)] {
    // Last first: no kernel may count on the order of its blocks.
    for (blockIdx.y = blocks_y; blockIdx.y-- > 0;) {
      for (blockIdx.x = blocks_x; blockIdx.x-- > 0;) run_block(thread, {threads_x, threads_y});
    }
  });
  return success;
}

}  // extern "C"
