// A libcuda.so.1 without a GPU. The host faults on a device address, and a copy happens only when
// its stream or a later event is synchronised.
//
// SIMULATED_DEVICES is their number (2), and SIMULATED_MEMORY the bytes of each (1 GiB).
// SIMULATED_FAULT is one of:
//   lost_stream_sync, lost_event_sync   these do nothing, except in the first stream, the harness's
//   overrun                             copies to the device in the other streams write a byte more
//   aligned_pitches                     2-D copies within a device are refused
//   no_prefetch                         as without concurrent managed access
// At the end it prints how often managed memory was prefetched, if it was.

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "device/cuda.hpp"

using namespace mpibench::device::cuda;

struct mpibench::device::cuda::OpaqueStream {
  bool is_first = false;
  std::deque<std::function<void()>> pending;
  size_t done = 0;

  void run_until(size_t count) {
    for (; done < count; ++done, pending.pop_front()) pending.front()();
  }
};

struct mpibench::device::cuda::OpaqueEvent {
  Stream stream = nullptr;
  size_t after = 0;
};

namespace {

constexpr Result invalid_value = 1, out_of_memory = 2, no_device = 100, invalid_device = 101,
                 invalid_context = 201;

std::string variable(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

bool has_fault(const char* name) {
  static const std::string fault = variable("SIMULATED_FAULT", "");
  return fault == name;
}

/// Device addresses are reserved and unmapped. Their bytes lie this much further on.
constexpr size_t arena_bytes = size_t{1} << 36;

struct State {
  std::vector<int> visible;
  Context context = nullptr;
  char* arena = static_cast<char*>(mmap(nullptr, 2 * arena_bytes, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  size_t capacity = std::stoull(variable("SIMULATED_MEMORY", "1073741824")), used = 0;
  std::map<char*, size_t> allocations;
  int streams = 0;
  long prefetches = 0;

  ~State() {
    if (prefetches > 0) std::fprintf(stderr, "simulated: %ld prefetches\n", prefetches);
    if (!allocations.empty() || streams > 0) std::fputs("simulated: leaked\n", stderr);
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

bool is_valid(Address address, size_t bytes) {
  if (!is_device(pointer_to(address))) return true;
  auto after = state.allocations.upper_bound(pointer_to(address));
  return after != state.allocations.begin() &&
         pointer_to(address) + bytes <= (--after)->first + after->second;
}

}  // namespace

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
                                            {no_device, "CUDA_ERROR_NO_DEVICE"}};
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
  return *pointer != nullptr ? success : out_of_memory;
}

Result cuMemAllocManaged(Address* address, size_t bytes, unsigned flags) {
  void* pointer = nullptr;
  const Result result = flags == attach_global ? cuMemHostAlloc(&pointer, bytes, 0) : invalid_value;
  *address = reinterpret_cast<Address>(pointer);
  return result;
}

Result cuMemFreeHost(void* pointer) { return std::free(pointer), success; }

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

Result cuStreamCreate(Stream* stream, unsigned /*flags*/) {
  return *stream = new OpaqueStream{state.streams++ == 0}, success;
}
Result cuStreamDestroy_v2(Stream stream) { return --state.streams, delete stream, success; }

Result cuStreamSynchronize(Stream stream) {
  if (stream->is_first || !has_fault("lost_stream_sync"))
    stream->run_until(stream->done + stream->pending.size());
  return success;
}

Result cuEventCreate(Event* event, unsigned /*flags*/) { return *event = new OpaqueEvent, success; }
Result cuEventDestroy_v2(Event event) { return delete event, success; }
Result cuEventRecord(Event event, Stream stream) {
  return *event = {stream, stream->done + stream->pending.size()}, success;
}

Result cuEventSynchronize(Event event) {
  if (event->stream != nullptr && !has_fault("lost_event_sync"))
    event->stream->run_until(event->after);
  return success;
}

}  // extern "C"
