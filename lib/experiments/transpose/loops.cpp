// The loops that pack and unpack a transpose's blocks.

#include <algorithm>
#include <cstring>

#include "mpibench/transpose.hpp"

namespace mpibench {
namespace {

/// Stores rows as columns, in tiles that stay in the cache. Each step writes a whole cache line, so
/// it does no harm if the columns' addresses collide in the cache.
template <int Size>
void turn(const std::byte* from, int64_t from_pitch, std::byte* to, int64_t to_pitch, int64_t rows,
          int64_t columns) {
  constexpr int64_t line = std::clamp(64 / Size, 4, 16), tile = 32;
  const auto copy = [&](int64_t row, int64_t column) {
    std::memcpy(to + (column * to_pitch + row) * Size, from + (row * from_pitch + column) * Size,
                Size);
  };
  for (int64_t first = 0; first < columns; first += tile) {
    const int64_t end = std::min(first + tile, columns);
    int64_t row = 0;
    for (; row + line <= rows; row += line) {
      for (int64_t column = first; column < end; ++column) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < line; ++i) copy(row + i, column);
      }
    }
    for (int64_t column = first; column < end; ++column) {
      for (int64_t i = row; i < rows; ++i) copy(i, column);
    }
  }
}

}  // namespace

void Transpose::pack(int peer, std::byte* to, const std::byte* own_rows) const {
  const int64_t size = element.size, bytes = columns[peer].count * size;
  const std::byte* from = own_rows + columns[peer].first * size;
  for (int64_t row = 0; row < planes * rows[member].count; ++row)
    std::memcpy(to + row * bytes, from + row * all_columns * size, bytes);
}

/// Copies this rank's columns of a member's rows, which lie `pitch` elements apart, into `after`.
void Transpose::store(int peer, const std::byte* from, int64_t pitch) const {
  const int64_t size = element.size, width = columns[member].count;
  const auto [first, count] = rows[peer];
  const auto turn_block = size == 8    ? turn<8>
                          : size == 16 ? turn<16>
                          : size == 4  ? turn<4>
                          : size == 2  ? turn<2>
                          : size == 1  ? turn<1>
                                       : turn<32>;
  for (int64_t plane = 0; plane < planes; ++plane, from += count * pitch * size) {
    std::byte* const matrix = after.data() + plane * all_rows * width * size;
    if (reorder) {
      turn_block(from, pitch, matrix + first * size, all_rows, count, width);
      continue;
    }
    for (int64_t row = 0; row < count; ++row)
      std::memcpy(matrix + (first + row) * width * size, from + row * pitch * size, width * size);
  }
}

void Transpose::unpack(int peer, const std::byte* from) const {
  store(peer, from, columns[member].count);
}

void Transpose::take(int peer, const std::byte* its_rows) const {
  store(peer, its_rows + columns[member].first * element.size, all_columns);
}

}  // namespace mpibench
