#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace mpibench::measure {

/// Counts the times that a point's data was written. Each pass has other data.
using Pass = std::uint64_t;

/// A place in an endless sequence of test bytes that depends on rank, channel and pass. A sender
/// fills its buffer from a stream, and the receiver computes the same stream for itself.
struct Stream {
  int rank = 0;
  int channel = 0;
  std::int64_t offset = 0;
};

void fill_pattern(std::byte* data, std::int64_t bytes, Stream stream, Pass pass);
/// Writes the opposite of the pattern, so that every byte that is not delivered is wrong.
void fill_opposite(std::byte* data, std::int64_t bytes, Stream stream, Pass pass);
/// The offset of the first byte that is not the pattern's.
std::optional<std::int64_t> first_mismatch(const std::byte* data, std::int64_t bytes, Stream stream,
                                           Pass pass);

}  // namespace mpibench::measure
