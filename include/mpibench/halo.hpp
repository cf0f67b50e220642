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

  /// The last is the fastest. A grid of fewer dimensions has one cell in each of the first.
  using Triple = std::array<int, 3>;

  /// Cells of each variable, counted from the first ghost cell.
  struct Box {
    Triple start, count;
  };

  /// A face, an edge or a corner, as one message.
  struct Face {
    /// It may be this rank, or that of another face.
    int rank;
    /// The same at both ends, and unique among the messages between two ranks.
    int tag;
    Box box;
    /// Its elements, and the byte of `packed_out` or `packed_in` that they start at on every rank.
    int count;
    int64_t offset;
  };

  /// One array of `shape` for each variable, one behind the other. Work moves it on after each
  /// step.
  std::byte* grid() const { return grids_[current_].data(); }

  /// The work on these cells, if there is any.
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
    if (works) current_ ^= 1;
  }

  const Element& element;
  const int variables;
  const bool works;
  /// With the ghost cells.
  Triple shape{};
  /// The interior is the core, whose stencils reach no ghost cell, and the rim.
  Box interior{}, core{};
  std::vector<Box> rim;
  std::vector<Face> sends, receives;
  Array packed_out, packed_in;

 protected:
  explicit Halo(const Context& context);

  std::array<Array, 2> grids_;
  int current_ = 0;
};

}  // namespace mpibench
