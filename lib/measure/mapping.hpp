#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "mpibench/memory.hpp"

namespace mpibench::measure {

/// A workload's memory. Arrays on a device have a mirror on the host, through which they are
/// checked.
class Mapping final : public Memory {
 public:
  /// `cache_bytes` is the cache that operations must find cold, or 0 to reuse the buffers.
  explicit Mapping(int64_t cache_bytes = 0, Space space = Space::host)
      : cache_bytes_(cache_bytes), space_(space) {}
  ~Mapping() override;

  Array add(int64_t bytes) override;
  Array add_scratch(int64_t bytes) override;
  void expect(int64_t bytes) override;
  Space space() const override { return space_; }
  bool rotates() const override { return cache_bytes_ > 0; }
  void* stream() const override { return stream_ ? stream_->handle() : nullptr; }

  /// The host memory to reserve. `payload` is the fewest bytes that an operation touches.
  int64_t bytes_needed(int64_t payload) const;

  int64_t bytes_on_device() const { return device::is_on_device(space_) ? frame_bytes() : 0; }
  /// Maps and touches the arrays. False if the system refuses; throws Skip if a device does.
  bool allocate(int64_t payload);

  /// While `touch` runs, every array is on the host.
  void on_host(const std::function<void()>& touch);

  // Call these two only within on_host().
  void set_guards();
  /// What is wrong with the guard bytes, if anything.
  std::optional<std::string> check_guards() const;

 private:
  void prefetch() override;
  void move_to_device();
  Array place(int64_t bytes, int64_t alignment, std::byte* const* base, int64_t& used);
  int64_t scratch_bytes() const;
  int64_t frame_bytes() const;
  /// How many copies of the frame there are, and how many bytes apart they start.
  struct Places {
    int64_t count, pitch;
  };
  Places places(int64_t payload) const;
  int64_t mapped_bytes(int64_t payload) const;

  int64_t cache_bytes_;
  Space space_;
  int64_t used_ = 0;
  int64_t scratch_used_ = 0;
  int64_t expected_ = 0;
  int64_t mapped_ = 0;
  std::vector<Array> arrays_;
  std::byte* scratch_ = nullptr;  // before the first frame
  std::optional<device::Buffer> pinned_, on_device_;
  std::optional<device::Stream> stream_;
  std::byte* mirror_ = nullptr;
};

}  // namespace mpibench::measure
