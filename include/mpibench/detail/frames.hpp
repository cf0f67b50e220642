#pragma once

#include <cstddef>
#include <cstdint>

namespace mpibench::detail {

/// The part of Memory that the timing loop inlines. A frame holds one copy of every array, and cold
/// buffers have many frames.
class Frames {
 public:
  virtual ~Frames() = default;

  /// Moves every array on to its next copy, if there are several.
  void rotate() {
    frame_ += stride_;
    if (frame_ >= end_) frame_ -= end_ - begin_;
  }
  /// Moves managed arrays back to the device, since MPI may have drawn them to the host.
  void return_to_device() {
    if (migrates_) prefetch();
  }

 protected:
  virtual void prefetch() = 0;

  std::byte* begin_ = nullptr;
  std::byte* end_ = nullptr;
  std::byte* frame_ = nullptr;
  std::int64_t stride_ = 0;
  bool migrates_ = false;
};

}  // namespace mpibench::detail
