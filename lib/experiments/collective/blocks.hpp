#pragma once

#include "experiments/common/kit.hpp"
#include "experiments/common/placed.hpp"

namespace mpibench::experiments {

/// The payload of a collective operation that moves blocks unchanged. All blocks have one layout,
/// and every gap has to keep its bytes.
class Blocks : public Payload {
 public:
  /// Who gets what, as seen from one rank.
  struct Route {
    int rank;
    int blocks_out, blocks_in;
    /// Block i that arrives is block `taken` of rank `first_source` + i.
    int first_source, taken;
  };
  /// For MPI_IN_PLACE: the blocks of `in` that hold this rank's own data before the call.
  struct Held {
    int first = 0, count = 0;
  };

  Blocks(layout::Layout block, const Route& route, Placed out, Placed in)
      : block_(std::move(block)), route_(route), out_(out), in_(in) {}

  /// This payload for MPI_IN_PLACE: `held` blocks are there already, and `blocks_in` are checked.
  Blocks in_place(Held held, int blocks_in) const;

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  /// Calls `visit(piece, stream)` for each piece of a block of `in`, as block `taken` of `source`.
  template <class Visit>
  void for_pieces(int block, int source, int taken, Visit visit) const;
  void fill_held(Pass pass) const;
  Stream gaps() const { return {route_.rank, 1}; }
  bool has_gaps() const { return in_.array().size() != block_.size() * route_.blocks_in; }

  layout::Layout block_;
  Route route_;
  Placed out_, in_;
  Held held_;
};

}  // namespace mpibench::experiments
