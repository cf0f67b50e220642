// All of mpibench's GPU kernels, in plain CUDA. scripts/make-ptx compiles them to kernels.ptx,
// which the driver loads, and the simulated driver of the tests compiles them for the host.

#include "arguments.hpp"

namespace mpibench::device::kernels {

#ifndef MPIBENCH_SIMULATED  // that driver has its own, which check each address
template <class T>
__device__ T load(const void* from) {
  return *static_cast<const T*>(from);
}

template <class T>
__device__ void store(void* to, T value) {
  *static_cast<T*>(to) = value;
}
#endif

/// The widest word that one instruction moves.
struct alignas(16) Wide {
  unsigned long long low, high;
};

/// Leaves the quotient in `n`, and returns the remainder.
__device__ inline unsigned divide(unsigned& n, const Divisor& by) {
  const unsigned whole = n;
  n = static_cast<unsigned>(static_cast<unsigned long long>(whole) * by.factor >> by.shift);
  return whole - n * by.value;
}

__device__ inline long long offset_in(const Place& place, unsigned x, unsigned y, unsigned z) {
  return place.offset + x * place.strides[0] + y * place.strides[1] + z * place.strides[2];
}

/// Copies every `lanes`th of so many words. All loads start before the first store, so that their
/// latencies overlap.
template <class Word>
__device__ void move_as(const char* from, char* to, int words, unsigned lanes) {
  Word held[words_per_thread] = {};
  for (unsigned k = 0; k < words_per_thread; ++k) {
    if (static_cast<int>(k * lanes) < words) held[k] = load<Word>(from + k * lanes * sizeof(Word));
  }
  for (unsigned k = 0; k < words_per_thread; ++k) {
    if (static_cast<int>(k * lanes) < words) store(to + k * lanes * sizeof(Word), held[k]);
  }
}

/// One thread's part of a row of words. Its neighbours take the next words, so accesses coalesce.
__device__ inline void move_row(const char* from, char* to, unsigned words, unsigned word_bytes,
                                unsigned lane, unsigned lanes) {
  from += static_cast<long long>(lane) * word_bytes;
  to += static_cast<long long>(lane) * word_bytes;
  const int left = static_cast<int>(words) - static_cast<int>(lane);
  if (word_bytes == 16) return move_as<Wide>(from, to, left, lanes);
  if (word_bytes == 8) return move_as<unsigned long long>(from, to, left, lanes);
  if (word_bytes == 4) return move_as<unsigned>(from, to, left, lanes);
  if (word_bytes == 2) return move_as<unsigned short>(from, to, left, lanes);
  move_as<unsigned char>(from, to, left, lanes);
}

/// Packs or unpacks several boxes in one launch, each by the blocks that have its blockIdx.y.
extern "C" __global__ void copy_boxes(const Box* boxes, const unsigned* index, const char* from,
                                      char* to, int unpacks) {
  const Box box = load<Box>(boxes + blockIdx.y);
  unsigned rest = box.first_thread + blockIdx.x * block_threads + threadIdx.x;
  const bool is_inside = rest < box.threads;
  const unsigned lane = divide(rest, box.lanes), row = divide(rest, box.rows);
  const unsigned plane = divide(rest, box.planes);
  const unsigned listed = box.first_index < 0 ? row : load<unsigned>(index + box.first_index + row);
  const long long in_array = offset_in(box.array, listed, plane, rest);
  const long long in_packed = offset_in(box.packed, row, plane, rest);
  move_row(from + (unpacks != 0 ? in_packed : in_array), to + (unpacks != 0 ? in_array : in_packed),
           is_inside ? box.row_words : 0, box.word_bytes, lane, box.lanes.value);
}

/// Packs or unpacks blocks of any lengths. Each run is shared by 2^`lane_bits` threads.
extern "C" __global__ void copy_runs(const Run* runs, unsigned count, unsigned lane_bits,
                                     unsigned word_bytes, const char* from, char* to, int unpacks) {
  const unsigned thread = blockIdx.x * block_threads + threadIdx.x, lanes = 1U << lane_bits;
  if (thread >> lane_bits >= count) return;
  const Run run = load<Run>(runs + (thread >> lane_bits));
  const long long in_packed = static_cast<long long>(run.first_word) * word_bytes;
  move_row(from + (unpacks != 0 ? in_packed : run.offset),
           to + (unpacks != 0 ? run.offset : in_packed), run.words, word_bytes,
           thread & (lanes - 1), lanes);
}

/// Reads a tile by rows and writes it by columns, so that both sides coalesce. The spare column
/// spreads a column of the tile over the banks of shared memory.
template <class Word>
static __device__ void turn_tile(const Turn* turns, const char* from, char* to) {
  __shared__ Word kept[tile][tile + 1];
  const Turn turn = load<Turn>(turns + blockIdx.y);
  unsigned plane = blockIdx.x;
  if (plane >= turn.tiles) return;
  const unsigned left = divide(plane, turn.tiles_across) * tile;
  const unsigned top = divide(plane, turn.tiles_down) * tile;
  const unsigned x = threadIdx.x;
  from += turn.from + plane * turn.from_plane + (left + x) * sizeof(Word);
  to += turn.to + plane * turn.to_plane + (top + x) * sizeof(Word);

  constexpr unsigned steps = tile / tile_rows;
  Word held[steps] = {};
  for (unsigned k = 0, y = threadIdx.y; k < steps; ++k, y += tile_rows) {
    if (top + y < turn.rows && left + x < turn.columns)
      held[k] = load<Word>(from + (top + y) * turn.from_pitch);
  }
  for (unsigned k = 0; k < steps; ++k) kept[threadIdx.y + k * tile_rows][x] = held[k];
  __syncthreads();
  for (unsigned k = 0; k < steps; ++k) held[k] = kept[x][threadIdx.y + k * tile_rows];
  for (unsigned k = 0, y = threadIdx.y; k < steps; ++k, y += tile_rows) {
    if (left + y < turn.columns && top + x < turn.rows)
      store(to + (left + y) * turn.to_pitch, held[k]);
  }
}

extern "C" __global__ void turn_1(const Turn* turns, const char* from, char* to) {
  turn_tile<unsigned char>(turns, from, to);
}
extern "C" __global__ void turn_2(const Turn* turns, const char* from, char* to) {
  turn_tile<unsigned short>(turns, from, to);
}
extern "C" __global__ void turn_4(const Turn* turns, const char* from, char* to) {
  turn_tile<unsigned>(turns, from, to);
}
extern "C" __global__ void turn_8(const Turn* turns, const char* from, char* to) {
  turn_tile<unsigned long long>(turns, from, to);
}
extern "C" __global__ void turn_16(const Turn* turns, const char* from, char* to) {
  turn_tile<Wide>(turns, from, to);
}

/// The sum over some points of the stencil, all of whose loads are under way together.
template <class T, int First, int End>
__device__ T sum_of_points(const Sweep& sweep, const char* centre) {
  T values[End - First], sum = 0;
  for (int i = First; i < End; ++i)
    values[i - First] = i < sweep.points ? load<T>(centre + sweep.offsets[i]) : 0;
  for (const T value : values) sum += value;
  return sum;
}

/// A thread for each cell.
template <class T>
__device__ void sweep_cell(const Sweep& sweep, T weight, const char* from, char* to) {
  const Box& box = sweep.boxes[blockIdx.y];
  unsigned rest = blockIdx.x * block_threads + threadIdx.x;
  if (rest >= box.threads) return;
  const unsigned x = divide(rest, box.lanes), y = divide(rest, box.rows);
  const unsigned z = divide(rest, box.planes);
  const long long cell = x * sizeof(T) + offset_in(box.array, y, z, rest);
  T sum = sum_of_points<T, 0, 7>(sweep, from + cell);
  if (sweep.points > 7) sum += sum_of_points<T, 7, 27>(sweep, from + cell);
  store(to + cell, sum * weight);
}

extern "C" __global__ void sweep_4(Sweep sweep, float weight, const char* from, char* to) {
  sweep_cell(sweep, weight, from, to);
}
extern "C" __global__ void sweep_8(Sweep sweep, double weight, const char* from, char* to) {
  sweep_cell(sweep, weight, from, to);
}

}  // namespace mpibench::device::kernels
