#pragma once

#include <cstddef>
#include <cstdint>

#include "mpibench/detail/frames.hpp"

namespace mpibench {

using std::int64_t;

/// Where an array lives. The host may touch `host` and `pinned` memory, and `managed` at a cost.
enum class Space { host, pinned, device, managed };

/// A run of adjacent bytes, at an offset from some base address.
struct Block {
  int64_t offset;
  int64_t bytes;
};

/// A view of a workload's memory. Ask for data() at each use: with cold buffers it moves on after
/// every operation.
class Array {
 public:
  Array() = default;
  Array(std::byte* const* base, int64_t offset, int64_t size)
      : base_(base), offset_(offset), size_(size) {}

  std::byte* data() const { return *base_ + offset_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }
  int64_t size() const { return size_; }
  Array slice(int64_t offset, int64_t size) const { return {base_, offset_ + offset, size}; }

 private:
  static constexpr std::byte* nowhere = nullptr;
  std::byte* const* base_ = &nowhere;
  int64_t offset_ = 0;
  int64_t size_ = 0;
};

/// The memory of one rank at one point. Workloads and methods only declare their arrays, so that
/// the harness knows what they need before it allocates them.
class Memory : public detail::Frames {
 public:
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// An array of the application's, in space(): page-aligned, and between guard bytes.
  virtual Array add(int64_t bytes) = 0;
  /// A staging buffer on the host, pinned unless space() is `host`. It stays put, and warm, when
  /// the application's arrays are cold, as the library's own temporaries and the heap do.
  virtual Array add_scratch(int64_t bytes) = 0;
  /// Adds memory that a method allocates by itself to the estimate of what the point needs.
  virtual void expect(int64_t bytes) = 0;
  virtual Space space() const = 0;
  /// Whether the buffers are cold, so that an array has another address in each operation.
  virtual bool rotates() const = 0;
  /// A `cudaStream_t` for the method's own kernels and copies. The method has to wait for them
  /// before it hands MPI their data, and before it returns. Null unless space() is `device` or
  /// `managed`.
  virtual void* stream() const = 0;

 protected:
  Memory() = default;
};

}  // namespace mpibench
