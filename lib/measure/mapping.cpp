#include "measure/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numbers>
#include <numeric>

#include "support/checked.hpp"
#include "support/error.hpp"

namespace mpibench::measure {
namespace {

constexpr int64_t line_bytes = 64;
constexpr int64_t guard_bytes = 64;

int64_t page_bytes() { return ::sysconf(_SC_PAGESIZE); }

/// Differs between arrays, so that a copy that runs over both ends still shows.
std::byte guard_value(size_t array) { return static_cast<std::byte>(0x81 + array % 0x7d); }

}  // namespace

Mapping::~Mapping() {
  if (scratch_ != nullptr && !pinned_) ::munmap(scratch_, mapped_);
}

Array Mapping::add(int64_t bytes) {
  // Small cold arrays lie close together: a page for each would leave most of the cache untouched.
  const int64_t alignment = rotates() && bytes < page_bytes() ? line_bytes : page_bytes();
  return place(bytes, alignment, &frame_, used_);
}

Array Mapping::add_scratch(int64_t bytes) {
  return place(bytes, page_bytes(), &scratch_, scratch_used_);
}

Array Mapping::place(int64_t bytes, int64_t alignment, std::byte* const* base, int64_t& used) {
  if (scratch_ != nullptr)
    throw Skip("declares an array after the memory was allocated; do that in its type `Buffers`");
  const int64_t offset = round_up(checked_add(used, guard_bytes), alignment);
  used = checked_add(checked_add(offset, bytes), guard_bytes);
  return arrays_.emplace_back(base, offset, bytes);
}

int64_t Mapping::scratch_bytes() const { return round_up(scratch_used_, page_bytes()); }

void Mapping::expect(int64_t bytes) { expected_ = checked_add(expected_, bytes); }

int64_t Mapping::frame_bytes() const {
  return round_up(used_ + 1, used_ < page_bytes() ? line_bytes : page_bytes());
}

Mapping::Places Mapping::places(int64_t payload) const {
  if (!rotates()) return {1, frame_bytes()};
  const int64_t enough = std::max<int64_t>(2, 2 * cache_bytes_ / std::max(payload, line_bytes) + 1);
  const int64_t affordable = std::max<int64_t>(2, 8 * cache_bytes_ / frame_bytes());
  if (enough <= affordable) return {enough, frame_bytes()};
  // Most of a frame is idle, as around a face of a grid. Frames may then overlap: shifted by any
  // number of lines, the payload meets lines of which the cache can hold an eighth at most.
  return {8 * cache_bytes_ / line_bytes, line_bytes};
}

int64_t Mapping::mapped_bytes(int64_t payload) const {
  const auto [count, pitch] = places(payload);
  return checked_add(checked_multiply(count - 1, pitch),
                     checked_add(frame_bytes(), scratch_bytes()));
}

int64_t Mapping::bytes_needed(int64_t payload) const {
  return checked_add(mapped_bytes(payload), expected_);
}

bool Mapping::allocate(int64_t payload) {
  const auto [frames, pitch] = places(payload);
  const int64_t bytes = mapped_bytes(payload);
  void* mapped = space_ == Space::host ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                       : pinned_.emplace(Space::pinned, bytes).data();
  if (mapped == MAP_FAILED) return false;
  std::memset(mapped, 1, bytes);
  scratch_ = static_cast<std::byte*>(mapped);
  begin_ = frame_ = scratch_ + scratch_bytes();
  end_ = begin_ + frames * pitch;
  mapped_ = bytes;
  // Long steps that visit every frame, and that a prefetcher does not follow. The golden ratio
  // keeps each as far as can be from those before it.
  auto step = static_cast<int64_t>(static_cast<double>(frames) / std::numbers::phi);
  while (std::gcd(step, frames) != 1) ++step;
  stride_ = step * pitch;
  if (device::is_on_device(space_)) move_to_device();
  return true;
}

void Mapping::move_to_device() {
  mirror_ = frame_;
  begin_ = frame_ = on_device_.emplace(space_, frame_bytes()).data();
  end_ = begin_ + frame_bytes();
  migrates_ = space_ == Space::managed;
  stream_.emplace(space_).copy(frame_, mirror_, frame_bytes());
  stream_->synchronize();
  try {
    return_to_device();
  } catch (const RunError& error) {
    throw Skip(std::string(error.what()) +
               ", so managed memory can't be kept on this device; use memory = \"device\"");
  }
}

void Mapping::prefetch() {
  stream_->prefetch(frame_, frame_bytes());
  stream_->synchronize();
}

void Mapping::on_host(const std::function<void()>& touch) {
  if (mirror_ == nullptr) return touch();
  stream_->copy(mirror_, frame_, frame_bytes());
  stream_->synchronize();
  std::swap(frame_, mirror_);
  touch();
  std::swap(frame_, mirror_);
  stream_->copy(frame_, mirror_, frame_bytes());
  stream_->synchronize();
  return_to_device();
}

void Mapping::set_guards() {
  for (size_t i = 0; i < arrays_.size(); ++i) {
    std::fill_n(arrays_[i].data() - guard_bytes, guard_bytes, guard_value(i));
    std::fill_n(arrays_[i].data() + arrays_[i].size(), guard_bytes, guard_value(i));
  }
}

std::optional<std::string> Mapping::check_guards() const {
  for (size_t i = 0; i < arrays_.size(); ++i) {
    const auto intact = [&](const std::byte* guard) {
      return std::count(guard, guard + guard_bytes, guard_value(i)) == guard_bytes;
    };
    if (!intact(arrays_[i].data() - guard_bytes)) return "bytes before a buffer were written";
    if (!intact(arrays_[i].data() + arrays_[i].size())) return "bytes after a buffer were written";
  }
  return std::nullopt;
}

}  // namespace mpibench::measure
