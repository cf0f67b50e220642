#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mpibench::measure {

using std::int64_t;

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
  /// `cache_bytes` is the cache that operations must find cold, or 0 to reuse the buffers.
  explicit Memory(int64_t cache_bytes = 0) : cache_bytes_(cache_bytes) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// A page-aligned array between guard bytes.
  Array add(int64_t bytes);
  /// The same for a method's own staging buffer. It stays put, and warm, when the application's
  /// arrays are cold, as the library's own temporaries and the heap do.
  Array add_scratch(int64_t bytes);
  /// Counts, for the estimate, memory that a method allocates by itself.
  void expect(int64_t bytes);
  bool rotates() const { return cache_bytes_ > 0; }

  /// `payload` is the least that an operation touches.
  int64_t bytes_needed(int64_t payload) const;
  /// Whether cold buffers come round before the cache is full, because most of a frame is idle.
  bool stays_partly_warm(int64_t payload) const;
  /// Maps and touches the arrays. False if the system refuses.
  bool allocate(int64_t payload);

  /// Moves every array on to its next copy, if there are several.
  void rotate() {
    frame_ += stride_;
    if (frame_ >= end_) frame_ -= end_ - begin_;
  }

  void set_guards();
  /// What is wrong with the guard bytes, if anything.
  std::optional<std::string> check_guards() const;

 private:
  Array place(int64_t bytes, int64_t alignment, std::byte* const* base, int64_t& used);
  int64_t scratch_bytes() const;
  int64_t frame_bytes() const;
  int64_t frame_count(int64_t payload) const;

  int64_t cache_bytes_;
  int64_t used_ = 0;
  int64_t scratch_used_ = 0;
  int64_t expected_ = 0;
  std::vector<Array> arrays_;
  // A frame holds one copy of every array.
  std::byte* begin_ = nullptr;
  std::byte* end_ = nullptr;
  std::byte* frame_ = nullptr;
  int64_t stride_ = 0;
  std::byte* scratch_ = nullptr;  // before the first frame
};

}  // namespace mpibench::measure
