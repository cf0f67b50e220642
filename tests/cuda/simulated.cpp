// A libcuda.so.1 without a GPU. The host faults on a device address. A copy or a kernel happens
// only when its stream or a later event is synchronised. A context can't be made once MPI has
// started.
//
// SIMULATED_DEVICES is their number (2), and SIMULATED_MEMORY the bytes of each (1 GiB).
// SIMULATED_FAULT is one of:
//   lost_stream_sync, lost_event_sync   these do nothing, except in the first stream, the harness's
//   lost_kernel_sync                    a stream that has had a kernel is not synchronised
//   no_compiler                         PTX can't be loaded
//   overrun                             copies to the device in the other streams write a byte more
//   aligned_pitches                     2-D copies within a device are refused
//   no_prefetch                         as without concurrent managed access
// At the end it prints how often managed memory was prefetched, if it was.

#include "simulated.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using namespace simulated;

struct mpibench::device::cuda::OpaqueEvent {
  Stream stream = nullptr;
  size_t after = 0;
};

namespace {

std::string variable(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// Device addresses are reserved and unmapped. Their bytes lie this much further on.
constexpr size_t arena_bytes = size_t{1} << 36;

struct State {
  std::vector<int> visible;
  Context context = nullptr;
  char* arena = static_cast<char*>(mmap(nullptr, 2 * arena_bytes, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  size_t capacity = std::stoull(variable("SIMULATED_MEMORY", "1073741824")), used = 0;
  /// Those on the device, and those that are pinned or managed.
  std::map<char*, size_t> allocations, mapped;
  /// As in the real driver, a kernel's fault lasts.
  Result fault = success;
  int streams = 0;
  long prefetches = 0;

  ~State() {
    if (prefetches > 0) std::fprintf(stderr, "simulated: %ld prefetches\n", prefetches);
    if (!allocations.empty() || !mapped.empty() || streams > 0)
      std::fputs("simulated: leaked\n", stderr);
  }
} state;

char* pointer_to(Address address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}
bool is_device(const char* pointer) {
  return pointer >= state.arena && pointer < state.arena + arena_bytes;
}
char* bytes_at(Address address) {
  return pointer_to(address) + (is_device(pointer_to(address)) ? arena_bytes : 0);
}

bool lies_in(const std::map<char*, size_t>& allocations, char* first, size_t bytes) {
  auto after = allocations.upper_bound(first);
  return after != allocations.begin() && (--after, first + bytes <= after->first + after->second);
}

bool is_valid(Address address, size_t bytes) {
  return !is_device(pointer_to(address)) || lies_in(state.allocations, pointer_to(address), bytes);
}

Result run_until(Stream stream, size_t count) {
  try {
    for (; stream->done < count; ++stream->done, stream->pending.pop_front())
      stream->pending.front()();
  } catch (const Result fault) {  // NOLINT(*-throw-by-value-catch-by-reference)
    state.fault = fault;
  }
  return state.fault;
}

bool has_mpi_started() {
  int started = 0;
  if (void* ask = dlsym(RTLD_DEFAULT, "PMPI_Initialized"))
    reinterpret_cast<int (*)(int*)>(ask)(&started);
  return started != 0;
}

}  // namespace

bool simulated::has_fault(const char* name) {
  static const std::string fault = variable("SIMULATED_FAULT", "");
  return fault == name;
}

bool simulated::has_context() { return state.context != nullptr; }

char* simulated::bytes_for_kernel(const void* address, size_t bytes, size_t alignment) {
  const auto number = reinterpret_cast<Address>(address);
  char* first = pointer_to(number);
  if (number % alignment != 0) throw Result{misaligned_address};
  if (!lies_in(is_device(first) ? state.allocations : state.mapped, first, bytes))
    throw Result{illegal_address};
  return bytes_at(number);
}

extern "C" {

/// For a simulated CUDA-aware MPI.
void* simulated_host_address(void* pointer) { return bytes_at(reinterpret_cast<Address>(pointer)); }

Result cuInit(unsigned /*flags*/) {
  const int count = std::stoi(variable("SIMULATED_DEVICES", "2"));
  std::istringstream listed(variable("CUDA_VISIBLE_DEVICES", "0,1,2,3,4,5,6,7"));
  for (std::string item;
       std::getline(listed, item, ',') && std::stoi(item) >= 0 && std::stoi(item) < count;)
    state.visible.push_back(std::stoi(item));
  return state.visible.empty() ? no_device : success;
}

Result cuGetErrorName(Result error, const char** name) {
  const std::map<Result, const char*> names{{invalid_value, "CUDA_ERROR_INVALID_VALUE"},
                                            {out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY"},
                                            {no_device, "CUDA_ERROR_NO_DEVICE"},
                                            {no_compiler, "CUDA_ERROR_JIT_COMPILER_NOT_FOUND"},
                                            {illegal_address, "CUDA_ERROR_ILLEGAL_ADDRESS"},
                                            {misaligned_address, "CUDA_ERROR_MISALIGNED_ADDRESS"},
                                            {not_permitted, "CUDA_ERROR_NOT_PERMITTED"}};
  *name = names.contains(error) ? names.at(error) : nullptr;
  return *name != nullptr ? success : invalid_value;
}

Result cuDriverGetVersion(int* version) { return *version = 12'040, success; }
Result cuDeviceGetCount(int* count) {
  return *count = static_cast<int>(state.visible.size()), success;
}
Result cuDeviceGet(int* device, int ordinal) {
  return *device = ordinal, ordinal < std::ssize(state.visible) ? success : invalid_device;
}
Result cuDeviceGetName(char* name, int room, int /*device*/) {
  return std::snprintf(name, room, "Simulated GPU"), success;
}
Result cuDeviceGetPCIBusId(char* id, int room, int device) {
  return std::snprintf(id, room, "0000:%02x:00.0", state.visible.at(device)), success;
}
Result cuDevicePrimaryCtxRetain(Context* context, int /*device*/) {
  if (has_mpi_started()) return not_permitted;
  return *context = reinterpret_cast<Context>(&state), success;
}
Result cuCtxSetCurrent(Context context) { return state.context = context, success; }
Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  return *total = state.capacity, *free = state.capacity - state.used, success;
}

Result cuMemAlloc_v2(Address* address, size_t bytes) {
  constexpr size_t page = 4096, alignment = 256;
  if (state.context == nullptr) return invalid_context;
  if (bytes == 0) return invalid_value;
  if (state.used + bytes > state.capacity) return out_of_memory;
  // From the middle, since a layout's address may lie far before its bytes.
  char* first = state.arena + arena_bytes / 2;
  if (!state.allocations.empty())
    first = state.allocations.rbegin()->first - alignment +
            (state.allocations.rbegin()->second / page + 2) * page;
  mprotect(first + arena_bytes, bytes + alignment, PROT_READ | PROT_WRITE);
  state.allocations[first + alignment] = bytes;
  state.used += bytes;
  *address = reinterpret_cast<Address>(first + alignment);
  return success;
}

Result cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  if (state.context == nullptr) return invalid_context;
  *pointer = std::malloc(bytes);
  if (*pointer == nullptr) return out_of_memory;
  state.mapped[static_cast<char*>(*pointer)] = bytes;
  return success;
}

Result cuMemAllocManaged(Address* address, size_t bytes, unsigned flags) {
  void* pointer = nullptr;
  const Result result = flags == attach_global ? cuMemHostAlloc(&pointer, bytes, 0) : invalid_value;
  *address = reinterpret_cast<Address>(pointer);
  return result;
}

Result cuMemFreeHost(void* pointer) {
  if (state.mapped.erase(static_cast<char*>(pointer)) == 0) return invalid_value;
  return std::free(pointer), success;
}

Result cuMemFree_v2(Address address) {
  if (!is_device(pointer_to(address))) return cuMemFreeHost(pointer_to(address));
  state.used -= state.allocations.at(pointer_to(address));
  state.allocations.erase(pointer_to(address));
  return success;
}

Result cuMemcpyAsync(Address to, Address from, size_t bytes, Stream stream) {
  if (!is_valid(to, bytes) || !is_valid(from, bytes)) return invalid_value;
  const bool overruns = has_fault("overrun") && !stream->is_first && is_device(pointer_to(to));
  stream->pending.emplace_back([=] {
    std::memcpy(bytes_at(to), bytes_at(from), bytes);
    if (overruns) bytes_at(to)[bytes] = 0;
  });
  return success;
}

Result cuMemcpy2DAsync_v2(const Copy2d* copy, Stream stream) {
  for (const Copy2d::End& end : {copy->from, copy->to}) {
    if (end.memory_type != unified_memory || end.pitch < copy->width || end.pitch >> 31 != 0 ||
        !is_valid(end.address, (copy->height - 1) * end.pitch + copy->width))
      return invalid_value;
  }
  const bool within =
      is_device(pointer_to(copy->from.address)) && is_device(pointer_to(copy->to.address));
  if (within && has_fault("aligned_pitches")) return invalid_value;
  stream->pending.emplace_back([c = *copy] {
    for (size_t row = 0; row < c.height; ++row)
      std::memcpy(bytes_at(c.to.address + row * c.to.pitch),
                  bytes_at(c.from.address + row * c.from.pitch), c.width);
  });
  return success;
}

Result cuMemPrefetchAsync(Address address, size_t /*bytes*/, int /*device*/, Stream stream) {
  if (is_device(pointer_to(address)) || has_fault("no_prefetch")) return invalid_device;
  stream->pending.emplace_back([] { ++state.prefetches; });
  return success;
}

Result cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return *least = 0, *greatest = -5, has_context() ? success : invalid_context;
}
Result cuStreamCreateWithPriority(Stream* stream, unsigned /*flags*/, int /*priority*/) {
  return *stream = new OpaqueStream{state.streams++ == 0}, success;
}
Result cuStreamDestroy_v2(Stream stream) { return --state.streams, delete stream, success; }

Result cuStreamSynchronize(Stream stream) {
  if (!stream->is_first && has_fault("lost_stream_sync")) return success;
  if (stream->has_kernels && has_fault("lost_kernel_sync")) return success;
  return run_until(stream, stream->done + stream->pending.size());
}

Result cuEventCreate(Event* event, unsigned /*flags*/) { return *event = new OpaqueEvent, success; }
Result cuEventDestroy_v2(Event event) { return delete event, success; }
Result cuEventRecord(Event event, Stream stream) {
  return *event = {stream, stream->done + stream->pending.size()}, success;
}

Result cuEventSynchronize(Event event) {
  if (event->stream == nullptr || has_fault("lost_event_sync")) return success;
  return run_until(event->stream, event->after);
}

}  // extern "C"
