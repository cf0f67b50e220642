#include "device/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "mpibench/error.hpp"
#include "support/checked.hpp"

namespace mpibench::device {
namespace {

using kernels::block_threads, kernels::words_per_thread;

constexpr int64_t widest_word = 16, most_entries = 65535;

int64_t divide_up(int64_t value, int64_t by) { return (value + by - 1) / by; }

/// The kernels count in 31 bits, which makes their arithmetic several times cheaper.
unsigned narrow(int64_t count) {
  if (count > INT_MAX) throw Skip(fmt::format("a kernel would count past {}", INT_MAX));
  return static_cast<unsigned>(count);
}

kernels::Divisor divisor(int64_t value) {
  const auto shift = static_cast<unsigned>(31 + std::bit_width(narrow(value) - 1));
  const auto factor = divide_up(int64_t{1} << shift, value);
  return {narrow(value), static_cast<unsigned>(factor), shift};
}

/// The widest word that divides every number whose bits are among these.
int64_t word_for(int64_t bits) { return (bits | widest_word) & -(bits | widest_word); }

int64_t word_of(const Nest& nest) {
  int64_t bits = nest.array_offset | nest.packed_offset | nest.row_bytes;
  for (const Nest::Loop& loop : nest.loops) {
    if (loop.count > 1) bits |= loop.array_stride | loop.packed_stride;
  }
  return word_for(bits);
}

/// Few enough threads that each has several loads under way, but enough that they access 64
/// adjacent bytes together.
int64_t lanes_for(int64_t words, int64_t word_bytes) {
  return std::max(divide_up(words, words_per_thread),
                  std::min({words, 64 / word_bytes, int64_t{32}}));
}

int64_t rows_in(const Nest& nest) {
  int64_t rows = 1;
  for (const Nest::Loop& loop : nest.loops) rows = checked_multiply(rows, loop.count);
  return nest.row_bytes == 0 ? 0 : rows;
}

kernels::Box box_of(const Nest& nest, int64_t word_bytes, int64_t lanes) {
  const auto& [x, y, z] = nest.loops;
  return {.array = {nest.array_offset, {x.array_stride, y.array_stride, z.array_stride}},
          .packed = {nest.packed_offset, {x.packed_stride, y.packed_stride, z.packed_stride}},
          .lanes = divisor(lanes),
          .rows = divisor(x.count),
          .planes = divisor(y.count),
          .threads = narrow(checked_multiply(lanes, rows_in(nest))),
          .row_words = narrow(nest.row_bytes / word_bytes),
          .word_bytes = narrow(word_bytes),
          .first_index = -1};
}

unsigned count_entries(size_t entries) {
  if (entries > most_entries)
    throw Skip(fmt::format("a launch would have more than {} parts", most_entries));
  return static_cast<unsigned>(entries);
}

}  // namespace

Table::Table(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const Stream stream(Space::device);
  stream.copy(buffer_.emplace(Space::device, std::ssize(bytes)).data(), bytes.data(),
              std::ssize(bytes));
  stream.synchronize();
}

CopyKernel::CopyKernel(const std::vector<Nest>& nests) {
  std::vector<kernels::Box> boxes;
  std::vector<unsigned> index;
  int64_t all_blocks = 0;
  for (const Nest& nest : nests) {
    if (rows_in(nest) == 0) continue;
    const int64_t word = word_of(nest);
    boxes.push_back(box_of(nest, word, lanes_for(nest.row_bytes / word, word)));
    if (!nest.index.empty()) boxes.back().first_index = static_cast<int>(narrow(std::ssize(index)));
    index.insert(index.end(), nest.index.begin(), nest.index.end());
    all_blocks += divide_up(boxes.back().threads, block_threads);
  }
  if (boxes.empty()) return;
  // All entries get equally many blocks. So large boxes are cut up, or the small ones beside them,
  // such as a grid's corners, would launch mostly idle blocks.
  const int64_t blocks = divide_up(all_blocks, std::min<int64_t>(4 * std::ssize(boxes), 4096));
  std::vector<kernels::Box> entries;
  for (kernels::Box box : boxes) {
    narrow(box.threads + blocks * block_threads);
    for (; box.first_thread < box.threads; box.first_thread += blocks * block_threads)
      entries.push_back(box);
  }
  shape_ = {narrow(blocks), count_entries(entries.size()), block_threads};
  boxes_ = Table(entries);
  index_ = Table(index);
}

RunKernel::RunKernel(const std::vector<Block>& blocks) {
  int64_t bits = 0, bytes = 0;
  for (const Block& block : blocks) {
    bits |= block.offset | block.bytes;
    bytes += block.bytes;
  }
  if (bytes == 0) return;
  const int64_t word = word_for(bits), words = narrow(bytes / word);
  const unsigned lanes = std::bit_floor(
      narrow(std::min<int64_t>(lanes_for(divide_up(words, std::ssize(blocks)), word), 32)));
  const int64_t longest = lanes * words_per_thread * word;

  std::vector<kernels::Run> runs;
  unsigned first_word = 0;
  for (const Block& block : blocks) {
    for (int64_t at = 0; at < block.bytes; at += longest) {
      runs.push_back(
          {block.offset + at, first_word, narrow(std::min(longest, block.bytes - at) / word)});
      first_word += runs.back().words;
    }
  }
  count_ = narrow(std::ssize(runs));
  lane_bits_ = std::countr_zero(lanes);
  word_bytes_ = narrow(word);
  shape_ = {narrow(divide_up(narrow(int64_t{count_} * lanes), block_threads)), 1, block_threads};
  runs_ = Table(runs);
}

TurnKernel::TurnKernel(const std::vector<Matrices>& all, int element_bytes) {
  if (element_bytes > widest_word) throw Skip("no kernel turns elements of more than 16 bytes");
  kernel_ = find_kernel(fmt::format("turn_{}", element_bytes));
  std::vector<kernels::Turn> turns;
  unsigned most_tiles = 0;
  for (const auto& [from, to, rows, columns, planes] : all) {
    const int64_t across = divide_up(columns, kernels::tile), down = divide_up(rows, kernels::tile);
    const unsigned tiles = narrow(across * down * planes);
    if (tiles == 0) continue;
    turns.push_back({from.offset, from.pitch, from.plane_stride, to.offset, to.pitch,
                     to.plane_stride, narrow(rows), narrow(columns), tiles, divisor(across),
                     divisor(down)});
    most_tiles = std::max(most_tiles, tiles);
  }
  shape_ = {most_tiles, count_entries(turns.size()), kernels::tile, kernels::tile_rows};
  turns_ = Table(turns);
}

SweepKernel::SweepKernel(const std::vector<int64_t>& offsets, int cell_bytes)
    : kernel_(find_kernel(fmt::format("sweep_{}", cell_bytes))), cell_bytes_(cell_bytes) {
  std::ranges::copy(offsets, stencil_.offsets);
  stencil_.points = static_cast<int>(offsets.size());
}

void SweepKernel::sweep(const Stream& stream, std::span<const Nest> cells, const std::byte* from,
                        std::byte* to) const {
  kernels::Sweep all = stencil_;
  Launch shape{0, 0, block_threads};
  for (const Nest& nest : cells) {
    if (rows_in(nest) == 0) continue;
    kernels::Box& box = all.boxes[shape.entries++];
    box = box_of(nest, cell_bytes_, nest.row_bytes / cell_bytes_);
    shape.blocks = std::max(shape.blocks, narrow(divide_up(box.threads, block_threads)));
  }
  const auto points = static_cast<float>(all.points);
  if (cell_bytes_ == sizeof(float)) return stream.launch(kernel_, shape, all, 1 / points, from, to);
  stream.launch(kernel_, shape, all, 1.0 / points, from, to);
}

}  // namespace mpibench::device
