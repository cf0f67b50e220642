#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpibench/memory.hpp"

namespace mpibench::measure {

/// Memory on the host, in one mapping.
class Mapping final : public Memory {
 public:
  /// `cache_bytes` is the cache that operations must find cold, or 0 to reuse the buffers.
  explicit Mapping(int64_t cache_bytes = 0) : cache_bytes_(cache_bytes) {}
  ~Mapping() override;

  Array add(int64_t bytes) override;
  Array add_scratch(int64_t bytes) override;
  void expect(int64_t bytes) override;
  Space space() const override { return Space::host; }
  bool rotates() const override { return cache_bytes_ > 0; }

  /// `payload` is the least that an operation touches.
  int64_t bytes_needed(int64_t payload) const;

  /// Maps and touches the arrays. False if the system refuses.
  bool allocate(int64_t payload);

  using Memory::rotate;

  void set_guards();
  /// What is wrong with the guard bytes, if anything.
  std::optional<std::string> check_guards() const;

 private:
  Array place(int64_t bytes, int64_t alignment, std::byte* const* base, int64_t& used);
  int64_t scratch_bytes() const;
  int64_t frame_bytes() const;
  /// The places of the frame: so many, so far apart.
  struct Places {
    int64_t count, pitch;
  };
  Places places(int64_t payload) const;
  int64_t mapped_bytes(int64_t payload) const;

  int64_t cache_bytes_;
  int64_t used_ = 0;
  int64_t scratch_used_ = 0;
  int64_t expected_ = 0;
  int64_t mapped_ = 0;
  std::vector<Array> arrays_;
  std::byte* scratch_ = nullptr;  // before the first frame
};

}  // namespace mpibench::measure
