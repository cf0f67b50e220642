#pragma once

#include "experiments/collective/workload.hpp"
#include "system/mpi/newer_calls.hpp"

namespace mpibench::experiments {

/// The arguments of a collective operation, and its three forms.
struct Call {
  using enum Collective::Operation;

  Call(const Collective& d, const Shape& shape, void* source, void* destination)
      : operation(d.operation),
        out(source),
        in(destination),
        one(d.rank == d.root ? out : in),
        n(shape.count),
        t(shape.type),
        ns(shape.counts.data()),
        at(shape.starts.data()),
        ts(shape.types.data()),
        op(d.op),
        root(d.root),
        comm(d.comm) {}
  explicit Call(const Collective& d) : Call(d, d.shape, d.out.data(), d.in.data()) {}

  int blocking() const {
    switch (operation) {  // clang-format off
      case barrier:              return MPI_Barrier(comm);
      case bcast:                return MPI_Bcast(one, n, t, root, comm);
      case gather:               return MPI_Gather(out, n, t, in, n, t, root, comm);
      case gatherv:              return MPI_Gatherv(out, n, t, in, ns, at, t, root, comm);
      case scatter:              return MPI_Scatter(out, n, t, in, n, t, root, comm);
      case scatterv:             return MPI_Scatterv(out, ns, at, t, in, n, t, root, comm);
      case allgather:            return MPI_Allgather(out, n, t, in, n, t, comm);
      case allgatherv:           return MPI_Allgatherv(out, n, t, in, ns, at, t, comm);
      case alltoall:             return MPI_Alltoall(out, n, t, in, n, t, comm);
      case alltoallv:            return MPI_Alltoallv(out, ns, at, t, in, ns, at, t, comm);
      case alltoallw:            return MPI_Alltoallw(out, ns, at, ts, in, ns, at, ts, comm);
      case reduce:               return MPI_Reduce(out, in, n, t, op, root, comm);
      case allreduce:            return MPI_Allreduce(out, in, n, t, op, comm);
      case reduce_scatter:       return MPI_Reduce_scatter(out, in, ns, t, op, comm);
      case reduce_scatter_block: return MPI_Reduce_scatter_block(out, in, n, t, op, comm);
      case scan:                 return MPI_Scan(out, in, n, t, op, comm);
    }  // clang-format on
    __builtin_unreachable();
  }

  int nonblocking(MPI_Request* r) const {
    switch (operation) {  // clang-format off
      case barrier:              return MPI_Ibarrier(comm, r);
      case bcast:                return MPI_Ibcast(one, n, t, root, comm, r);
      case gather:               return MPI_Igather(out, n, t, in, n, t, root, comm, r);
      case gatherv:              return MPI_Igatherv(out, n, t, in, ns, at, t, root, comm, r);
      case scatter:              return MPI_Iscatter(out, n, t, in, n, t, root, comm, r);
      case scatterv:             return MPI_Iscatterv(out, ns, at, t, in, n, t, root, comm, r);
      case allgather:            return MPI_Iallgather(out, n, t, in, n, t, comm, r);
      case allgatherv:           return MPI_Iallgatherv(out, n, t, in, ns, at, t, comm, r);
      case alltoall:             return MPI_Ialltoall(out, n, t, in, n, t, comm, r);
      case alltoallv:            return MPI_Ialltoallv(out, ns, at, t, in, ns, at, t, comm, r);
      case alltoallw:            return MPI_Ialltoallw(out, ns, at, ts, in, ns, at, ts, comm, r);
      case reduce:               return MPI_Ireduce(out, in, n, t, op, root, comm, r);
      case allreduce:            return MPI_Iallreduce(out, in, n, t, op, comm, r);
      case reduce_scatter:       return MPI_Ireduce_scatter(out, in, ns, t, op, comm, r);
      case reduce_scatter_block: return MPI_Ireduce_scatter_block(out, in, n, t, op, comm, r);
      case scan:                 return MPI_Iscan(out, in, n, t, op, comm, r);
    }  // clang-format on
    __builtin_unreachable();
  }

  int persistent(MPI_Request* r) const {
    if (!mpi::has_persistent_collectives()) throw Skip(mpi::no_persistent_collectives);
    MPI_Info info = MPI_INFO_NULL;
    switch (operation) {  // clang-format off
      case barrier:              return MPI_Barrier_init(comm, info, r);
      case bcast:                return MPI_Bcast_init(one, n, t, root, comm, info, r);
      case gather:               return MPI_Gather_init(out, n, t, in, n, t, root, comm, info, r);
      case gatherv:              return MPI_Gatherv_init(out, n, t, in, ns, at, t, root, comm, info, r);
      case scatter:              return MPI_Scatter_init(out, n, t, in, n, t, root, comm, info, r);
      case scatterv:             return MPI_Scatterv_init(out, ns, at, t, in, n, t, root, comm, info, r);
      case allgather:            return MPI_Allgather_init(out, n, t, in, n, t, comm, info, r);
      case allgatherv:           return MPI_Allgatherv_init(out, n, t, in, ns, at, t, comm, info, r);
      case alltoall:             return MPI_Alltoall_init(out, n, t, in, n, t, comm, info, r);
      case alltoallv:            return MPI_Alltoallv_init(out, ns, at, t, in, ns, at, t, comm, info, r);
      case alltoallw:            return MPI_Alltoallw_init(out, ns, at, ts, in, ns, at, ts, comm, info, r);
      case reduce:               return MPI_Reduce_init(out, in, n, t, op, root, comm, info, r);
      case allreduce:            return MPI_Allreduce_init(out, in, n, t, op, comm, info, r);
      case reduce_scatter:       return MPI_Reduce_scatter_init(out, in, ns, t, op, comm, info, r);
      case reduce_scatter_block: return MPI_Reduce_scatter_block_init(out, in, n, t, op, comm, info, r);
      case scan:                 return MPI_Scan_init(out, in, n, t, op, comm, info, r);
    }  // clang-format on
    __builtin_unreachable();
  }

  Operation operation;
  /// `one` is the buffer of a broadcast.
  void *out, *in, *one;
  /// A count and a type; and for each rank a count, a displacement and a type.
  int n;
  MPI_Datatype t;
  const int *ns, *at;
  const MPI_Datatype* ts;
  MPI_Op op;
  int root;
  MPI_Comm comm;
};

}  // namespace mpibench::experiments
