#pragma once

#include <array>
#include <vector>

#include "mpibench/mpi.hpp"
#include "mpibench/workload.hpp"

namespace mpibench {

/// Methods fill the ghost cells of grid(). They have run(); or start() and finish(), between which
/// the cells that need no ghost are swept; or step(), which also calls sweep() for every cell.
struct Halo : Workload {
  static constexpr auto experiment = "halo";

  /// One number for each dimension, the last varying fastest. A 2-D grid has one cell in the first.
  using Triple = std::array<int, 3>;

  /// A box of cells, the same in every variable. `start` counts from the first ghost cell.
  struct Box {
    Triple start, count;
  };

  /// A face, an edge or a corner, as one message.
  struct Face {
    /// The neighbour. It may be this rank itself, and several faces may have the same one.
    int rank;
    /// The same at both ends, and unique among the messages between two ranks.
    int tag;
    Box box;
    /// Its number of elements, and its byte offset in `packed_out` or `packed_in` on every rank.
    int count;
    int64_t offset;
  };

  /// The current grid: one array of `shape` for each variable, back to back. With work, two grids
  /// swap after each step.
  std::byte* grid() const { return grids_[current_].data(); }

  /// Applies the stencil to these cells. Does nothing if the benchmark has no work. On a device it
  /// only launches a kernel, which the iteration waits for at its end.
  virtual void sweep(const Box& box) const = 0;

  template <class Code>
  void iterate(Code& method) {
    if constexpr (requires { method.step(); }) {
      method.step();
    } else if constexpr (requires { method.run(); }) {
      method.run();
      if (works) sweep(interior);
    } else {
      method.start();
      sweep(core);
      method.finish();
      for (const Box& box : rim) sweep(box);
    }
    if (works) finish_step();
  }

  const Element& element;
  const int variables;
  const bool works;
  /// The dimensions of this rank's grid, ghost cells included.
  Triple shape{};
  /// The interior (all cells but the ghosts) is the core, which needs no ghost cell, plus the rim.
  Box interior{}, core{};
  std::vector<Box> rim;
  std::vector<Face> sends, receives;
  Array packed_out, packed_in;

 protected:
  explicit Halo(const Context& context);

  /// Waits for the sweeps, and swaps the grids.
  virtual void finish_step() = 0;

  std::array<Array, 2> grids_;
  int current_ = 0;
};

}  // namespace mpibench
