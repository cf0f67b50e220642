#include "experiments/common/placed.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mpibench::experiments {

constexpr int64_t page = 4096;

Placed::Placed(Memory& memory, layout::Bounds touched)
    : first_(touched.lower & -page), array_(memory.add(touched.upper - first_)) {}

Placed Placed::elsewhere(Memory& memory, layout::Bounds touched) {
  return {memory, {touched.lower, touched.lower & -page}};
}

void LayoutPayload::write(Pass pass) {
  const Array array = source_.place.array();
  fill_stream(array.data(), array.size(), {rank_}, pass);
}

template <class Visit>
void LayoutPayload::with_expected(Pass pass, Visit visit) const {
  int64_t size = 0;
  source_.walk([&](int64_t /*offset*/, int64_t bytes) { size += bytes; });
  std::vector<std::byte> expected(window_for(size));
  for (int64_t start = 0; start < size; start += std::ssize(expected)) {
    const auto in_window = [&](const End& end, auto visit_part) {
      int64_t at = 0;
      end.walk([&](int64_t offset, int64_t bytes) {
        const int64_t from = std::max(at, start),
                      to = std::min(at + bytes, start + std::ssize(expected));
        if (from < to) visit_part(offset + from - at, to - from, &expected[from - start], from);
        at += bytes;
      });
    };
    in_window(source_, [&](int64_t offset, int64_t bytes, std::byte* part, int64_t /*at*/) {
      fill_stream(part, bytes, {peer_, 0, offset - source_.place.first()}, pass);
    });
    in_window(destination_, visit);
  }
}

void LayoutPayload::clear(Pass pass) {
  const Array array = destination_.place.array();
  fill_stream(array.data(), array.size(), gaps(), pass);
  with_expected(pass,
                [&](int64_t offset, int64_t bytes, const std::byte* expected, int64_t /*at*/) {
                  std::byte* block = destination_.place.data() + offset;
                  for (int64_t i = 0; i < bytes; ++i) block[i] = ~expected[i];
                });
}

Fault LayoutPayload::check(Pass pass) {
  const Placed& place = destination_.place;
  std::optional<int64_t> first_wrong;
  int64_t size = 0;
  with_expected(pass, [&](int64_t offset, int64_t bytes, const std::byte* expected, int64_t at) {
    std::byte* block = place.data() + offset;
    const int64_t right = std::mismatch(expected, expected + bytes, block).first - expected;
    if (right < bytes && !first_wrong) first_wrong = at + right;
    size = at + bytes;
    // Overwrite the checked block with the gaps' pattern, so that one pass checks all gaps.
    fill_stream(block, bytes, {gaps().rank, gaps().channel, offset - place.first()}, pass);
  });
  if (first_wrong)
    return fmt::format("byte {} of {} from rank {} is wrong", *first_wrong, size, peer_);
  if (const auto at = first_mismatch(place.array().data(), place.array().size(), gaps(), pass)) {
    return fmt::format("a gap was written, at offset {}", *at + place.first());
  }
  if (check_received(source_.place.array(), {rank_}, pass)) return "the send buffer was written";
  return std::nullopt;
}

}  // namespace mpibench::experiments
