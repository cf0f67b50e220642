#include "experiments/allreduce/swing.hpp"

mpibench::Allreduce::Allreduce(const Context& context)
    : Workload(context),
      element(parse_element(context.parameters.at("type"))),
      type(element.type),
      count(mpi::to_count(*context.size / element.size)),
      source(memory.add(bytes(count))),
      result(memory.add(bytes(count))) {
  profile.bytes = bytes(count);
}

namespace mpibench::experiments {
namespace {

struct Library {
  AllreduceData& d;

  void run() const {
    MPI_Allreduce(d.source.data(), d.result.data(), d.count, d.type, MPI_SUM, d.comm);
  }
};

struct ReduceBcast {
  AllreduceData& d;

  void run() const {
    MPI_Reduce(d.source.data(), d.result.data(), d.count, d.type, MPI_SUM, 0, d.comm);
    MPI_Bcast(d.result.data(), d.count, d.type, 0, d.comm);
  }
};

struct ReduceScatterAllgather {
  AllreduceData& d;
  std::vector<int> counts, firsts;

  explicit ReduceScatterAllgather(AllreduceData& data) : d(data) {
    for (int i = 0; i < d.ranks; ++i) {
      counts.push_back(d.block(i, d.ranks).count);
      firsts.push_back(d.block(i, d.ranks).first);
    }
  }
  void run() const {
    std::byte* mine = d.at(d.result, firsts[d.rank]);
    if (d.count % d.ranks == 0) {
      MPI_Reduce_scatter_block(d.source.data(), mine, counts[0], d.type, MPI_SUM, d.comm);
      MPI_Allgather(MPI_IN_PLACE, 0, d.type, d.result.data(), counts[0], d.type, d.comm);
    } else {
      MPI_Reduce_scatter(d.source.data(), mine, counts.data(), d.type, MPI_SUM, d.comm);
      MPI_Allgatherv(MPI_IN_PLACE, 0, d.type, d.result.data(), counts.data(), firsts.data(), d.type,
                     d.comm);
    }
  }
};

struct RecursiveDoubling {
  using Buffers = Incoming;

  AllreduceData& d;
  Array scratch = buffers<Incoming>(d).terms;

  void run() const {
    d.folded([&](Array terms) {
      for (int distance = 1; distance < d.core; distance *= 2, terms = d.result) {
        // Receiving straight into a result that is still free saves a copy.
        const bool result_is_free = terms.data() != d.result.data();
        const Array theirs = result_is_free ? d.result : scratch;
        d.exchange(d.rank ^ distance, terms.data(), d.count, theirs.data(), d.count);
        d.add((result_is_free ? terms : theirs).data(), d.result.data(), d.count);
      }
    });
  }
};

struct Ring {
  AllreduceData& d;
  int next = (d.rank + 1) % d.ranks;
  int previous = (d.rank + d.ranks - 1) % d.ranks;

  /// Sends block (rank - behind) to the next rank, and receives the block before that one.
  Run pass_on(Array from, int behind) const {
    const Run out = d.block((d.rank - behind + 2 * d.ranks) % d.ranks, d.ranks);
    const Run in = d.block((d.rank - behind - 1 + 2 * d.ranks) % d.ranks, d.ranks);
    MPI_Sendrecv(d.at(from, out.first), out.count, d.type, next, tag, d.at(d.result, in.first),
                 in.count, d.type, previous, tag, d.comm, MPI_STATUS_IGNORE);
    return in;
  }
  void run() const {
    if (d.ranks == 1) std::memcpy(d.result.data(), d.source.data(), d.bytes(d.count));
    for (int step = 0; step < d.ranks - 1; ++step) {
      const Run in = pass_on(step == 0 ? d.source : d.result, step);
      d.add(d.at(d.source, in.first), d.at(d.result, in.first), in.count);
    }
    for (int step = d.ranks - 1; step < 2 * (d.ranks - 1); ++step) pass_on(d.result, step);
  }
};

const auto declared_allreduce =
    Declare<AllreduceData>(
        {.name = "allreduce",
         .question = "Can an allreduce written by hand beat the library's?",
         .parameters = {{"type", "f64", "the type that is summed", summable()},
                        ranks_parameter(),
                        ranks_per_node_parameter(),
                        spread_parameter(),
                        nodes_parameter()},
         .sizes = "{from=8, to=8MiB, factor=4}",
         .team = group_team,
         .collective = true,
         .timed = slowest_rank,
         .guidelines = {{"allreduce_vs_reduce_bcast",
                         "MPI_Allreduce is no slower than MPI_Reduce, then MPI_Bcast",
                         "library",
                         {"reduce_bcast"}},
                        {"allreduce_vs_reduce_scatter_allgather",
                         "MPI_Allreduce is no slower than MPI_Reduce_scatter, then MPI_Allgather",
                         "library",
                         {"reduce_scatter_allgather"}},
                        smaller_vs_larger("library")}})
        .method<Library>("library", "MPI_Allreduce")
        .method<ReduceBcast>("reduce_bcast", "MPI_Reduce, then MPI_Bcast")
        .method<ReduceScatterAllgather>("reduce_scatter_allgather",
                                        "MPI_Reduce_scatter, then MPI_Allgather", {.setup = true})
        .method<RecursiveDoubling>("recursive_doubling", "log p exchanges of the whole vector")
        .method<Ring>("ring", "2(p - 1) exchanges of one block each")
        .method<Swing<ByDatatype>>("swing_datatype",
                                   "Swing, with an indexed datatype for each part",
                                   {.idiom = "Swing", .setup = true})
        .method<Swing<ByPacking>>("swing_pack", "Swing, with each fragmented part packed",
                                  {.idiom = "Swing", .setup = true})
        .method<Swing<ByBlocks>>("swing_blocks", "Swing, with a message for each run of blocks",
                                 {.idiom = "Swing", .setup = true})
        .method<Swing<Contiguously>>("swing_permuted",
                                     "Swing, with blocks numbered so that parts are contiguous",
                                     {.idiom = "Swing", .setup = true});

}  // namespace
}  // namespace mpibench::experiments
