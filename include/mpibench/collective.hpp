#pragma once

#include <vector>

#include "mpibench/workload.hpp"

namespace mpibench {

/// Methods do the `operation` from `out` to `in`, with the arguments in `shape`. In a broadcast the
/// root's buffer is `out`, and the others' is `in`. They have run(), or start() and finish(). A
/// method for one operation declares that with `.applies`, and throws Skip for the others.
struct Collective : Workload {
  static constexpr auto experiment = "collective";

  enum class Operation {
    allreduce,
    barrier,
    bcast,
    reduce,
    gather,
    scatter,
    allgather,
    alltoall,
    reduce_scatter,
    gatherv,
    scatterv,
    allgatherv,
    alltoallv,
    alltoallw,
    reduce_scatter_block,
    scan
  };

  /// The arguments that describe the data. The lists have an item for each rank, where a call takes
  /// them.
  struct Shape {
    int count = 0;
    MPI_Datatype type = MPI_BYTE;
    std::vector<int> counts, starts;
    std::vector<MPI_Datatype> types;
  };

  /// With `overlap`, the work comes between start() and finish(), or else after the operation.
  template <class Code>
  void iterate(Code& method) {
    if constexpr (requires { method.run(); }) {
      method.run();
      if (overlaps) work();
    } else {
      method.start();
      if (overlaps) work();
      method.finish();
    }
  }

  const Operation operation;
  const int root;
  const bool overlaps;
  /// The operator, if the operation is a reduction.
  MPI_Op op = MPI_SUM;
  Shape shape;
  Array out, in;

 protected:
  explicit Collective(const Context& context);

  virtual void work() const = 0;
};

}  // namespace mpibench
