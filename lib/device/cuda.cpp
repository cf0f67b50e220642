#include "device/cuda.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "device/device.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::device {
namespace {

cuda::Api api;
Description description;
int ordinal = 0;

std::string failure(const char* call, cuda::Result result) {
  const char* name = nullptr;
  if (api.cuGetErrorName(result, &name) != cuda::success)
    return fmt::format("{} failed with error {}", call, result);
  return fmt::format("{} failed with {}", call, name);
}

#define CHECKED(call, ...)                                                        \
  if (const cuda::Result result = api.call(__VA_ARGS__); result != cuda::success) \
  throw RunError(failure(#call, result))

cuda::Address address_of(const void* pointer) { return reinterpret_cast<cuda::Address>(pointer); }

void load_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw RunError("this node has no CUDA driver (libcuda.so.1); run on a node with an NVIDIA GPU");
  const auto load = [&]<class Call>(Call& call, const char* symbol) {
    call = reinterpret_cast<Call>(::dlsym(library, symbol));
    if (call == nullptr)
      throw RunError(
          fmt::format("the CUDA driver has no {}; it has to be of CUDA 8 or later", symbol));
  };
#define LOAD(name, suffix, ...) load(api.name, #name #suffix);
  MPIBENCH_CUDA_CALLS(LOAD)
#undef LOAD
}

int count_devices() {
  int count = 0;
  const cuda::Result started = api.cuInit(0);
  if (started == cuda::success) api.cuDeviceGetCount(&count);
  if (count > 0) return count;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  throw RunError(fmt::format(
      "this rank has no CUDA device{}; {}",
      started == cuda::success ? "" : " (" + failure("cuInit", started) + ')',
      visible == nullptr
          ? "ask the batch system for a GPU, and try nvidia-smi"
          : fmt::format("check CUDA_VISIBLE_DEVICES, which is '{}'", printable(visible))));
}

void start(int local_rank) {
  load_driver();
  CHECKED(cuDeviceGet, &ordinal, local_rank % count_devices());
  // The primary context is the one that MPI and the CUDA runtime use too. It lasts to the end.
  cuda::Context context = nullptr;
  if (const cuda::Result result = api.cuDevicePrimaryCtxRetain(&context, ordinal);
      result != cuda::success)
    throw RunError(failure("cuDevicePrimaryCtxRetain", result) +
                   "; the device may be full, or in exclusive use");
  CHECKED(cuCtxSetCurrent, context);

  std::array<char, 256> name{}, bus{};
  int version = 0;
  CHECKED(cuDeviceGetName, name.data(), name.size() - 1, ordinal);
  CHECKED(cuDeviceGetPCIBusId, bus.data(), bus.size() - 1, ordinal);
  CHECKED(cuDriverGetVersion, &version);
  description = {std::nullopt, name.data(),
                 fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10), bus.data()};
}

cuda::Stream stream_of(const std::shared_ptr<void>& handle) {
  return static_cast<cuda::Stream>(handle.get());
}
cuda::Event event_of(const std::shared_ptr<void>& handle) {
  return static_cast<cuda::Event>(handle.get());
}

}  // namespace

void open(int local_rank) {
  try {
    start(local_rank);
  } catch (const RunError& error) {
    description.lacking = error.what();
  }
}

const Description& local() { return description; }

int64_t free_bytes() {
  size_t free = 0, total = 0;
  CHECKED(cuMemGetInfo, &free, &total);
  return static_cast<int64_t>(free);
}

Buffer::Buffer(Space space, int64_t bytes) {
  constexpr size_t page = 4096;
  size_t room = bytes + page;
  void* first = nullptr;
  try {
    if (space == Space::pinned) {
      CHECKED(cuMemHostAlloc, &first, room, 0);
      owner_.reset(first, api.cuMemFreeHost);
    } else {
      cuda::Address address = 0;
      if (space == Space::managed) {
        CHECKED(cuMemAllocManaged, &address, room, cuda::attach_global);
      } else {
        CHECKED(cuMemAlloc, &address, room);
      }
      first = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
      owner_.reset(first, [](void* own) { api.cuMemFree(address_of(own)); });
    }
  } catch (const RunError& error) {
    throw Skip(fmt::format("{} for {} bytes; try smaller sizes, or another `memory`", error.what(),
                           bytes));
  }
  data_ = static_cast<std::byte*>(std::align(page, bytes, first, room));
}

Stream::Stream(Space space) {
  if (!is_on_device(space)) return;
  cuda::Stream stream = nullptr;
  CHECKED(cuStreamCreate, &stream, cuda::non_blocking);
  handle_.reset(stream, api.cuStreamDestroy);
}

void Stream::copy(std::byte* to, const std::byte* from, int64_t bytes) const {
  if (bytes == 0) return;
  if (!handle_) return static_cast<void>(std::memcpy(to, from, bytes));
  CHECKED(cuMemcpyAsync, address_of(to), address_of(from), bytes, stream_of(handle_));
}

void Stream::copy_2d(std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch,
                     const Rows& rows) const {
  if (rows.rows == 1 || !handle_) {
    for (int64_t i = 0; i < rows.rows; ++i)
      copy(to + i * to_pitch, from + i * from_pitch, rows.width);
    return;
  }
  const cuda::Copy2d both{
      .from = {.address = address_of(from), .pitch = static_cast<size_t>(from_pitch)},
      .to = {.address = address_of(to), .pitch = static_cast<size_t>(to_pitch)},
      .width = static_cast<size_t>(rows.width),
      .height = static_cast<size_t>(rows.rows)};
  CHECKED(cuMemcpy2DAsync, &both, stream_of(handle_));
}

void Stream::gather(std::byte* packed, const std::byte* array, const Rows& rows) const {
  copy_2d(packed, rows.width, array + rows.offset, rows.pitch, rows);
}

void Stream::scatter(std::byte* array, const std::byte* packed, const Rows& rows) const {
  copy_2d(array + rows.offset, rows.pitch, packed, rows.width, rows);
}

void Stream::prefetch(std::byte* managed, int64_t bytes) const {
  CHECKED(cuMemPrefetchAsync, address_of(managed), bytes, ordinal, stream_of(handle_));
}

void Stream::synchronize() const {
  if (!handle_) return;
  CHECKED(cuStreamSynchronize, stream_of(handle_));
}

Event::Event(const Stream& stream) : stream_(stream) {
  if (!stream.handle_) return;
  cuda::Event event = nullptr;
  CHECKED(cuEventCreate, &event, cuda::without_timing);
  handle_.reset(event, api.cuEventDestroy);
}

void Event::record() const {
  if (!handle_) return;
  CHECKED(cuEventRecord, event_of(handle_), stream_of(stream_.handle_));
}

void Event::synchronize() const {
  if (!handle_) return;
  CHECKED(cuEventSynchronize, event_of(handle_));
}

}  // namespace mpibench::device
