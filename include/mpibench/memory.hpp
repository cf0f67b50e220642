#pragma once

#include <cstddef>
#include <cstdint>

namespace mpibench {

using std::int64_t;

/// Where an array lives. The host may touch the first two, and `managed` at a price.
enum class Space { host, pinned, device, managed };

/// Adjacent bytes, so far from some address.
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

/// The memory of one rank at one point. A workload only declares its arrays, so that the harness
/// knows what they need before it allocates them.
class Memory {
 public:
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// An array of the application's, in space(): page-aligned, and between guard bytes.
  virtual Array add(int64_t bytes) = 0;
  /// A staging buffer on the host, pinned unless space() is `host`. It stays put, and warm, when
  /// the application's arrays are cold, as the library's own temporaries and the heap do.
  virtual Array add_scratch(int64_t bytes) = 0;
  /// Counts, for the estimate, memory that a method allocates by itself.
  virtual void expect(int64_t bytes) = 0;
  virtual Space space() const = 0;
  /// Whether the buffers are cold, so that an array has another address in each operation.
  virtual bool rotates() const = 0;

  /// Moves managed arrays back to the device, where MPI may have drawn them to the host. It is part
  /// of each iteration.
  void settle() {
    if (migrates_) bring_to_device();
  }

 protected:
  Memory() = default;
  virtual void bring_to_device() {}
  friend class Workload;

  /// Moves every array on to its next copy, if there are several.
  void rotate() {
    frame_ += stride_;
    if (frame_ >= end_) frame_ -= end_ - begin_;
  }

  // A frame holds one copy of every array.
  std::byte* begin_ = nullptr;
  std::byte* end_ = nullptr;
  std::byte* frame_ = nullptr;
  int64_t stride_ = 0;
  bool migrates_ = false;
};

}  // namespace mpibench
