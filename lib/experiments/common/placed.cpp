#include "experiments/common/placed.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mpibench::experiments {

constexpr int64_t page = 4096;

Placed::Placed(Memory& memory, layout::Bounds touched)
    : first_(touched.lower & -page), array_(memory.add(touched.upper - first_)) {}

void LayoutPayload::write(Pass pass) {
  const Array array = source_.place.array();
  fill_stream(array.data(), array.size(), {rank_}, pass);
}

void LayoutPayload::clear(Pass pass) {
  int64_t size = 0;
  source_.walk([&](int64_t offset, int64_t bytes) {
    if (size + bytes > std::ssize(expected_)) expected_.resize(size + bytes);
    fill_stream(expected_.data() + size, bytes, {peer_, 0, offset - source_.place.first()}, pass);
    size += bytes;
  });

  const Array array = destination_.place.array();
  fill_stream(array.data(), array.size(), gaps(), pass);
  const std::byte* next = expected_.data();
  destination_.walk([&](int64_t offset, int64_t bytes) {
    std::byte* block = destination_.place.data() + offset;
    for (int64_t i = 0; i < bytes; ++i) block[i] = ~*next++;
  });
}

Fault LayoutPayload::check(Pass pass) {
  const Placed& place = destination_.place;
  Fault fault;
  const std::byte* next = expected_.data();
  destination_.walk([&](int64_t offset, int64_t bytes) {
    std::byte* block = place.data() + offset;
    const std::byte* wrong = std::mismatch(next, next + bytes, block).first;
    next += bytes;
    if (wrong != next && !fault) {
      fault = fmt::format("byte {} of {} from rank {} is wrong", wrong - expected_.data(),
                          expected_.size(), peer_);
    }
    // With its blocks filled in like its gaps, the whole array can be checked at once.
    fill_stream(block, bytes, {gaps().rank, gaps().channel, offset - place.first()}, pass);
  });
  if (fault) return fault;
  if (const auto at = first_mismatch(place.array().data(), place.array().size(), gaps(), pass)) {
    return fmt::format("a gap was written, at offset {}", *at + place.first());
  }
  if (check_received(source_.place.array(), {rank_}, pass)) return "the send buffer was written";
  return std::nullopt;
}

}  // namespace mpibench::experiments
