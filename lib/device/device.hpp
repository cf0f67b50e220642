#pragma once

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
};

/// Loads the driver, and takes the node's devices in turn by the rank within the node.
void open(int local_rank);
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

/// Copies that run in order, beside the host. A failure throws RunError.
class Stream {
 public:
  /// For arrays on the host it needs no device, and copies at once.
  explicit Stream(Space space);

  /// As cudaMemcpyAsync.
  void copy(std::byte* to, const std::byte* from, int64_t bytes) const;
  /// As cudaMemcpy2DAsync.
  void gather(std::byte* packed, const std::byte* array, const Rows& rows) const;
  void scatter(std::byte* array, const std::byte* packed, const Rows& rows) const;
  /// Moves managed memory to the device.
  void prefetch(std::byte* managed, int64_t bytes) const;
  void synchronize() const;
  /// The driver's handle of the stream.
  void* handle() const { return handle_.get(); }

 private:
  friend class Event;
  void copy_2d(std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch,
               const Rows& rows) const;

  std::shared_ptr<void> handle_;
};

/// A place in a stream.
class Event {
 public:
  explicit Event(const Stream& stream);

  void record() const;
  /// Waits until the copies that were queued before the last record() are done.
  void synchronize() const;

 private:
  Stream stream_;
  std::shared_ptr<void> handle_;
};

inline bool is_on_device(Space space) { return space == Space::device || space == Space::managed; }

}  // namespace mpibench::device
