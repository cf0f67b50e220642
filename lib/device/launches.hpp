#pragma once

#include <span>
#include <vector>

#include "device/device.hpp"
#include "device/kernels/arguments.hpp"

namespace mpibench::device {

// The kernels' launches. Each is planned once, and may throw Skip then. Offsets and strides are in
// bytes, from addresses that are multiples of 16.

/// Rows of `row_bytes` in up to three loops, the innermost first.
struct Nest {
  struct Loop {
    int64_t count = 1, array_stride = 0, packed_stride = 0;
  };

  int64_t array_offset = 0, packed_offset = 0, row_bytes = 0;
  std::array<Loop, 3> loops{};
  /// If not empty: for each turn of the innermost loop, how many strides into the array it goes.
  std::vector<unsigned> index;
};

/// Values that a kernel reads, in the device's memory.
class Table {
 public:
  Table() = default;
  template <class T>
  explicit Table(const std::vector<T>& values) : Table(std::as_bytes(std::span(values))) {}

  const std::byte* data() const { return buffer_ ? buffer_->data() : nullptr; }

 private:
  explicit Table(std::span<const std::byte> bytes);

  std::optional<Buffer> buffer_;
};

/// Copies any number of nests in one launch, each with the widest words that its alignment allows.
class CopyKernel {
 public:
  explicit CopyKernel(const std::vector<Nest>& nests);

  void pack(const Stream& stream, const std::byte* array, std::byte* packed) const {
    stream.launch(kernel_, shape_, boxes_.data(), index_.data(), array, packed, 0);
  }
  void unpack(const Stream& stream, const std::byte* packed, std::byte* array) const {
    stream.launch(kernel_, shape_, boxes_.data(), index_.data(), packed, array, 1);
  }

 private:
  void* kernel_ = find_kernel("copy_boxes");
  Launch shape_;
  Table boxes_, index_;
};

/// Copies blocks of any lengths, which lie side by side when they are packed.
class RunKernel {
 public:
  explicit RunKernel(const std::vector<Block>& blocks);

  void pack(const Stream& stream, const std::byte* array, std::byte* packed) const {
    stream.launch(kernel_, shape_, runs_.data(), count_, lane_bits_, word_bytes_, array, packed, 0);
  }
  void unpack(const Stream& stream, const std::byte* packed, std::byte* array) const {
    stream.launch(kernel_, shape_, runs_.data(), count_, lane_bits_, word_bytes_, packed, array, 1);
  }

 private:
  void* kernel_ = find_kernel("copy_runs");
  Launch shape_;
  Table runs_;
  unsigned count_ = 0, lane_bits_ = 0, word_bytes_ = 1;
};

/// Stores the rows of any number of matrices as columns, in one launch.
class TurnKernel {
 public:
  struct Matrices {
    struct End {
      int64_t offset, pitch, plane_stride;
    };

    End from, to;
    int64_t rows, columns, planes;
  };

  TurnKernel(const std::vector<Matrices>& all, int element_bytes);

  void turn(const Stream& stream, const std::byte* from, std::byte* to) const {
    stream.launch(kernel_, shape_, turns_.data(), from, to);
  }

 private:
  void* kernel_ = nullptr;
  Launch shape_;
  Table turns_;
};

/// Makes each cell the mean of the cells at up to 27 offsets from it. The cells are floats or
/// doubles.
class SweepKernel {
 public:
  SweepKernel(const std::vector<int64_t>& offsets, int cell_bytes);

  /// Up to six nests, in one launch. Both grids have the layout of the nests' arrays.
  void sweep(const Stream& stream, std::span<const Nest> cells, const std::byte* from,
             std::byte* to) const;

 private:
  void* kernel_;
  int cell_bytes_;
  kernels::Sweep stencil_{};
};

}  // namespace mpibench::device
