#include "mpibench/payload.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/random.hpp"

namespace mpibench {
namespace {

using std::int64_t;
using std::uint64_t;

void generate(std::byte* data, int64_t bytes, Stream stream, Pass pass, uint64_t flip) {
  const uint64_t key = mix(mix(mix(pass + 1) + stream.rank) + stream.channel);
  const auto word_at = [&](int64_t at) { return mix(key + (stream.offset + at) / 8) ^ flip; };
  int64_t at = 0;
  const auto copy_part = [&] {
    const uint64_t word = word_at(at);
    const int64_t skipped = (stream.offset + at) % 8;
    const int64_t length = std::min(8 - skipped, bytes - at);
    std::memcpy(data + at, reinterpret_cast<const std::byte*>(&word) + skipped, length);
    at += length;
  };
  if (bytes > 0) copy_part();
  for (uint64_t index = key + (stream.offset + at) / 8; at + 8 <= bytes; at += 8) {
    const uint64_t word = mix(index++) ^ flip;
    std::memcpy(data + at, &word, 8);
  }
  if (at < bytes) copy_part();
}

}  // namespace

void fill_stream(std::byte* data, int64_t bytes, Stream stream, Pass pass) {
  generate(data, bytes, stream, pass, 0);
}

void fill_opposite(std::byte* data, int64_t bytes, Stream stream, Pass pass) {
  generate(data, bytes, stream, pass, ~uint64_t{0});
}

std::optional<int64_t> first_mismatch(const std::byte* data, int64_t bytes, Stream stream,
                                      Pass pass) {
  std::array<std::byte, 4096> expected;
  for (int64_t at = 0; at < bytes; at += std::ssize(expected)) {
    const int64_t length = std::min<int64_t>(std::ssize(expected), bytes - at);
    fill_stream(expected.data(), length, {stream.rank, stream.channel, stream.offset + at}, pass);
    if (std::memcmp(data + at, expected.data(), length) != 0) {
      return std::mismatch(data + at, data + at + length, expected.data()).first - data;
    }
  }
  return std::nullopt;
}

}  // namespace mpibench
