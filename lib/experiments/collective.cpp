#include <algorithm>

#include "experiments/common/sums.hpp"

namespace mpibench::experiments {
namespace {

constexpr int root = 0;

enum class Operation {
  allreduce,
  barrier,
  bcast,
  reduce,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce_scatter
};
const std::vector<std::string> operation_names{"allreduce", "barrier",  "bcast",
                                               "reduce",    "gather",   "scatter",
                                               "allgather", "alltoall", "reduce_scatter"};

Operation operation_of(const Value& parameters) {
  const auto name = std::ranges::find(operation_names, parameters.at("operation").text());
  return static_cast<Operation>(name - operation_names.begin());
}

struct Collective : Workload {
  explicit Collective(const Context& context)
      : Workload(context), operation(operation_of(context.parameters)) {
    using enum Operation;
    if (operation == reduce || operation == allreduce || operation == reduce_scatter) {
      declare_sum(*context.size, parse_element(context.parameters.at("type")));
    } else if (operation != barrier) {
      declare_copies(*context.size);
    }
  }

  /// The size is the whole vector.
  void declare_sum(int64_t size, const Element& element) {
    type = element.type;
    count = mpi::to_count(size / element.size);
    profile.bytes = int64_t{count} * element.size;
    int64_t first = 0;
    int64_t mine = operation == Operation::reduce && rank != root ? 0 : count;
    if (operation == Operation::reduce_scatter) {
      counts.assign(ranks, count / ranks);
      std::fill_n(counts.begin(), count % ranks, count / ranks + 1);
      first = int64_t{count / ranks} * rank + std::min(rank, count % ranks);
      mine = counts[rank];
    }
    out = memory.add(profile.bytes);
    in = memory.add(mine * element.size);
    sums.emplace(*this, element, out, in, first);
  }

  /// The size is what one rank sends to one other.
  void declare_copies(int64_t size) {
    using enum Operation;
    const mpi::Bytes block(size);
    type = block.type;
    count = block.count;
    profile.bytes = size;
    const bool from_root = operation == bcast || operation == scatter;
    const bool differs_by_receiver = operation == scatter || operation == alltoall;
    const bool receives = rank == root ? operation != bcast : operation != gather;
    const int blocks_out = from_root && rank != root ? 0 : differs_by_receiver ? ranks : 1;
    const int blocks_in = !receives ? 0 : from_root ? 1 : ranks;
    out = memory.add(checked_multiply(size, blocks_out));
    in = memory.add(checked_multiply(size, blocks_in));
    parcels.sends(out, {rank});
    parcels.receives_from_each(in, blocks_in,
                               differs_by_receiver ? checked_multiply(size, rank) : 0);
  }

  Payload& payload() override { return sums ? static_cast<Payload&>(*sums) : parcels; }

  const Operation operation;
  MPI_Datatype type = MPI_BYTE;
  int count = 0;
  std::vector<int> counts;
  Array out, in;
  std::optional<Sums> sums;
};

struct Blocking {
  Collective& d;

  int run() const {
    using enum Operation;
    std::byte *out = d.out.data(), *in = d.in.data();
    const int n = d.count;
    switch (d.operation) {  // clang-format off
      case barrier:        return MPI_Barrier(d.comm);
      case bcast:          return MPI_Bcast(d.rank == root ? out : in, n, d.type, root, d.comm);
      case reduce:         return MPI_Reduce(out, in, n, d.type, MPI_SUM, root, d.comm);
      case allreduce:      return MPI_Allreduce(out, in, n, d.type, MPI_SUM, d.comm);
      case gather:         return MPI_Gather(out, n, d.type, in, n, d.type, root, d.comm);
      case scatter:        return MPI_Scatter(out, n, d.type, in, n, d.type, root, d.comm);
      case allgather:      return MPI_Allgather(out, n, d.type, in, n, d.type, d.comm);
      case alltoall:       return MPI_Alltoall(out, n, d.type, in, n, d.type, d.comm);
      case reduce_scatter: return MPI_Reduce_scatter(out, in, d.counts.data(), d.type, MPI_SUM, d.comm);
    }  // clang-format on
    __builtin_unreachable();
  }
};

struct Nonblocking {
  Collective& d;
  MPI_Request request = MPI_REQUEST_NULL;

  int start() {
    MPI_Request* r = &request;
    using enum Operation;
    std::byte *out = d.out.data(), *in = d.in.data();
    const int n = d.count;
    switch (d.operation) {  // clang-format off
      case barrier:        return MPI_Ibarrier(d.comm, r);
      case bcast:          return MPI_Ibcast(d.rank == root ? out : in, n, d.type, root, d.comm, r);
      case reduce:         return MPI_Ireduce(out, in, n, d.type, MPI_SUM, root, d.comm, r);
      case allreduce:      return MPI_Iallreduce(out, in, n, d.type, MPI_SUM, d.comm, r);
      case gather:         return MPI_Igather(out, n, d.type, in, n, d.type, root, d.comm, r);
      case scatter:        return MPI_Iscatter(out, n, d.type, in, n, d.type, root, d.comm, r);
      case allgather:      return MPI_Iallgather(out, n, d.type, in, n, d.type, d.comm, r);
      case alltoall:       return MPI_Ialltoall(out, n, d.type, in, n, d.type, d.comm, r);
      case reduce_scatter: return MPI_Ireduce_scatter(out, in, d.counts.data(), d.type, MPI_SUM, d.comm, r);
    }  // clang-format on
    __builtin_unreachable();
  }
  void finish() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

const auto declared =
    Declare<Collective>(
        {.name = "collective",
         .question = "How long does a collective operation take?",
         .parameters = {choice("operation", operation_names, "the operation"),
                        {"type", "i32", "the type that a reduction sums", summable()},
                        ranks_parameter(),
                        ranks_per_node_parameter()},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .team = group_team,
         .collective = true,
         .timed = slowest_rank})
        .method<Blocking>("blocking", "the blocking call")
        .method<Nonblocking>("nonblocking", "the nonblocking call, then MPI_Wait");

}  // namespace
}  // namespace mpibench::experiments
