#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mpibench/memory.hpp"

namespace mpibench::device {

// This process's GPU. Nothing here names a vendor: cuda.cpp is the one back end.

struct Description {
  /// Why there is no device, with the remedy. The other members are empty then.
  std::optional<std::string> lacking = "no device was opened";
  std::string name, driver;
  /// Its bus address, which tells it from the node's other devices.
  std::string address;
  /// How many devices this process sees.
  int visible = 0;
};

/// Loads the driver and the kernels, on the device `turn` modulo their number. Call it before MPI
/// starts: a library chooses its paths by the context that it finds then.
void open(int turn);
/// Opens the device of that number, which has to exist.
void open_exactly(int number);
/// Frees device memory in the driver itself, for an MPI whose hook would crash: that of MPICH is
/// set up only if its GPU support is on.
void free_past_hooks();
const Description& local();
int64_t free_bytes();

/// Memory that is pinned, on the device or managed, and page-aligned. Throws Skip.
class Buffer {
 public:
  Buffer(Space space, int64_t bytes);
  std::byte* data() const { return data_; }

 private:
  std::shared_ptr<void> owner_;
  std::byte* data_ = nullptr;
};

/// `rows` of `width` bytes, `pitch` apart. The other end of its copy has them side by side.
struct Rows {
  int64_t offset = 0, width = 0, rows = 1, pitch = 0;

  int64_t bytes() const { return width * rows; }
};

/// One of kernels/kernels.cu. Throws Skip if the driver could not load them.
void* find_kernel(const std::string& name);

/// A launch has `blocks` by `entries` blocks, each of `width` by `height` threads.
struct Launch {
  unsigned blocks = 0, entries = 1, width = 0, height = 1;
};

/// Copies and kernels that run in order, beside the host. A failure throws RunError.
class Stream {
 public:
  /// The kernels of an `urgent` stream go ahead of those of the others.
  enum class Priority { normal, urgent };

  /// For arrays on the host it needs no device, and copies at once.
  explicit Stream(Space space, Priority priority = Priority::normal);

  /// As cudaMemcpyAsync.
  void copy(std::byte* to, const std::byte* from, int64_t bytes) const;
  /// As cudaMemcpy2DAsync.
  void gather(std::byte* packed, const std::byte* array, const Rows& rows) const;
  void scatter(std::byte* array, const std::byte* packed, const Rows& rows) const;
  /// Moves managed memory to the device.
  void prefetch(std::byte* managed, int64_t bytes) const;
  /// The arguments must have exactly the types of the kernel's parameters.
  template <class... Arguments>
  void launch(void* kernel, const Launch& shape, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> addresses{&arguments...};
    launch_with(kernel, shape, addresses.data());
  }
  void synchronize() const;
  /// The driver's handle of the stream.
  void* handle() const { return handle_.get(); }

 private:
  friend class Event;
  void launch_with(void* kernel, const Launch& shape, void** arguments) const;
  void copy_2d(std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch,
               const Rows& rows) const;

  std::shared_ptr<void> handle_;
};

/// A place in a stream.
class Event {
 public:
  explicit Event(const Stream& stream);

  void record() const;
  /// Waits until all that was queued before the last record() is done.
  void synchronize() const;

 private:
  Stream stream_;
  std::shared_ptr<void> handle_;
};

inline bool is_on_device(Space space) { return space == Space::device || space == Space::managed; }

}  // namespace mpibench::device
