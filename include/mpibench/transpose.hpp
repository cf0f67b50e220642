#pragma once

#include <vector>

#include "mpibench/mpi.hpp"
#include "mpibench/workload.hpp"

namespace mpibench {

/// The ranks of `group` hold `planes` matrices between them. Each has some rows of every matrix in
/// `before`, and a method's run() gives it some columns in `after`. With `reorder` those are stored
/// column by column. A 3-D slab is one matrix, whose columns run through the last two dimensions.
struct Transpose : Workload {
  static constexpr auto experiment = "transpose";

  struct Share {
    int64_t first, count;
  };

  /// The elements that this rank sends to a member of the group, and those that it receives.
  int sent_to(int peer) const { return block(member, peer); }
  int received_from(int peer) const { return block(peer, member); }

  /// Copies a member's columns of this rank's rows, without gaps.
  void pack(int peer, std::byte* to, const std::byte* own_rows) const;
  void pack(int peer, std::byte* to) const { pack(peer, to, before.data()); }
  /// Copies a member's packed block into `after`.
  void unpack(int peer, const std::byte* from) const;
  /// The same, straight from that member's `before`.
  void take(int peer, const std::byte* its_rows) const;
  /// Whether a packed block is a stretch of `after` already, so that it can be received there.
  bool needs_no_unpacking() const { return !reorder && planes == 1; }

  const Element& element;
  const bool reorder;
  int64_t planes = 1, all_rows = 0, all_columns = 0;
  /// For each member of the group. Shares differ by one at most, and may be empty.
  std::vector<Share> rows, columns;
  /// All ranks for slabs, and one row of the process grid for pencils.
  MPI_Comm group = MPI_COMM_NULL;
  int member = 0, members = 1;
  Array before, after;

 protected:
  explicit Transpose(const Context& context);

 private:
  void store(int peer, const std::byte* from, int64_t pitch) const;
  int block(int from, int to) const {
    return static_cast<int>(planes * rows[from].count * columns[to].count);
  }
};

}  // namespace mpibench
