#include "device/cuda.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>

#include "device/device.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::device {
namespace {

cuda::Api api;
Description description;
int ordinal = 0;
cuda::Result (*free_in_driver)(cuda::Address) = nullptr;
std::map<std::string, cuda::Function> loaded_kernels;
std::string why_no_kernels = "no device was opened";

constexpr const char* ptx =
#include "kernels.ptx.inc"
    ;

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
    // As the linker would: MPICH up to 4.3.0 has a cuMemFree of its own, to drop its IPC handles.
    void* hook = ::dlsym(RTLD_DEFAULT, symbol);
    call = reinterpret_cast<Call>(hook != nullptr ? hook : ::dlsym(library, symbol));
    if (call == nullptr)
      throw RunError(
          fmt::format("the CUDA driver has no {}; it has to be of CUDA 8 or later", symbol));
  };
#define LOAD(name, suffix, ...) load(api.name, #name #suffix);
  MPIBENCH_CUDA_CALLS(LOAD)
#undef LOAD
  free_in_driver = reinterpret_cast<decltype(free_in_driver)>(::dlsym(library, "cuMemFree_v2"));
}

void free_on_device(void* pointer) {
  // Before MPICH 4.3 the hook passes the call on to the driver's 32-bit form, which refuses it.
  if (api.cuMemFree(address_of(pointer)) != cuda::success) free_in_driver(address_of(pointer));
}

/// All at once, or the first method's set-up time would include compiling them.
void load_kernels() {
  try {
    cuda::Module all = nullptr;
    CHECKED(cuModuleLoadData, &all, ptx);
    for (const char* name : {"copy_boxes", "copy_runs", "turn_1", "turn_2", "turn_4", "turn_8",
                             "turn_16", "sweep_4", "sweep_8"}) {
      cuda::Function kernel = nullptr;
      CHECKED(cuModuleGetFunction, &kernel, all, name);
      loaded_kernels[name] = kernel;
    }
  } catch (const RunError& error) {
    why_no_kernels = std::string(error.what()) +
                     "; the kernels need the driver's PTX compiler, libnvidia-ptxjitcompiler.so, "
                     "and a GPU of compute capability 5.0 or later";
  }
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

void start(int number, bool wraps) {
  load_driver();
  const int count = count_devices();
  if (!wraps && number >= count)
    throw RunError(fmt::format("--device is {}, and this rank sees {}, numbered from 0", number,
                               plural(count, "device")));
  CHECKED(cuDeviceGet, &ordinal, number % count);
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
                 fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10), bus.data(), count};
  load_kernels();
}

void try_to_start(int number, bool wraps) {
  try {
    start(number, wraps);
  } catch (const RunError& error) {
    description.lacking = error.what();
  }
}

cuda::Stream stream_of(const std::shared_ptr<void>& handle) {
  return static_cast<cuda::Stream>(handle.get());
}
cuda::Event event_of(const std::shared_ptr<void>& handle) {
  return static_cast<cuda::Event>(handle.get());
}

}  // namespace

void open(int turn) { try_to_start(turn, true); }

void open_exactly(int number) { try_to_start(number, false); }

void free_past_hooks() { api.cuMemFree = free_in_driver; }

void* find_kernel(const std::string& name) {
  if (!loaded_kernels.contains(name)) throw Skip(why_no_kernels);
  return loaded_kernels.at(name);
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
      owner_.reset(first, free_on_device);
    }
  } catch (const RunError& error) {
    throw Skip(fmt::format("{} for {} bytes; try smaller sizes, or another `memory`", error.what(),
                           bytes));
  }
  data_ = static_cast<std::byte*>(std::align(page, bytes, first, room));
}

Stream::Stream(Space space, Priority priority) {
  if (!is_on_device(space)) return;
  cuda::Stream stream = nullptr;
  int least = 0, greatest = 0;
  CHECKED(cuCtxGetStreamPriorityRange, &least, &greatest);
  CHECKED(cuStreamCreateWithPriority, &stream, cuda::non_blocking,
          priority == Priority::urgent ? greatest : least);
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

void Stream::launch_with(void* kernel, const Launch& shape, void** arguments) const {
  if (shape.blocks == 0 || shape.entries == 0) return;
  CHECKED(cuLaunchKernel, static_cast<cuda::Function>(kernel), shape.blocks, shape.entries, 1,
          shape.width, shape.height, 1, 0, stream_of(handle_), arguments, nullptr);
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
