#pragma once

// What the kernels are told. Offsets and strides are in bytes.

namespace mpibench::device::kernels {

constexpr unsigned block_threads = 256, words_per_thread = 4;
/// A turn's block has `tile` by `tile_rows` threads, and moves `tile` by `tile` elements.
constexpr unsigned tile = 32, tile_rows = block_threads / tile;

/// A GPU has no instruction for division. For n below 2^31, n / value is n * factor >> shift.
struct Divisor {
  unsigned value, factor, shift;
};

/// Where a box lies in one buffer: its first word, and the steps of its three loops.
struct Place {
  long long offset, strides[3];
};

/// Rows of adjacent words, in three nested loops. Each row is shared by `lanes` threads.
struct alignas(16) Box {
  Place array, packed;
  Divisor lanes, rows, planes;
  /// A large box has several entries in a launch's table, each for the threads from its first on.
  unsigned first_thread, threads;
  unsigned row_words, word_bytes;
  /// Where the rows' numbers in `array` start in the index list, or -1 if they go in order.
  int first_index;
};

/// Adjacent words, for a layout whose blocks differ in length.
struct alignas(16) Run {
  long long offset;
  unsigned first_word, words;
};

/// Matrices of `rows` by `columns` elements, whose rows are to be stored as columns.
struct alignas(16) Turn {
  long long from, from_pitch, from_plane, to, to_pitch, to_plane;
  unsigned rows, columns, tiles;
  Divisor tiles_across, tiles_down;
};

/// Each cell of the boxes becomes the mean of the cells at these offsets from it.
struct Sweep {
  Box boxes[6];
  long long offsets[27];
  int points;
};

}  // namespace mpibench::device::kernels
