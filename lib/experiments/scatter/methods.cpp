

#include "experiments/scatter/workload.hpp"
#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

/// MPI_Scatterv's counts and displacements, for a communicator in which the root has this rank.
struct Split {
  Split(const ScatterData& d, int ranks, int root) {
    mpi::to_count(d.last_start);  // if a displacement overflows, all ranks must skip
    if (d.rank != d.root) return;
    counts.resize(ranks);
    starts.resize(ranks);
    counts[root] = d.count_of(0);
    d.for_other_receivers([&](int i, int64_t offset) {
      counts[(root + i) % ranks] = d.count_of(i);
      starts[(root + i) % ranks] = static_cast<int>(offset / d.unit.bytes);
    });
  }

  std::vector<int> counts, starts;
};

struct Scatterv {
  ScatterData& d;
  Split split{d, d.ranks, d.root};

  void run() const {
    MPI_Scatterv(d.source.data(), split.counts.data(), split.starts.data(), d.item, d.chunk.data(),
                 d.count, d.unit.type, d.root, d.comm);
  }
};

struct PackScatterv {
  using Buffers = ChunkCopies;

  ScatterData& d;
  Array copies = buffers<ChunkCopies>(d).all;
  Split split{d, d.ranks, d.root};

  void run() const {
    const bool is_root = d.rank == d.root;
    if (is_root) {
      d.copy_own_chunk();
      d.copy_chunk(d.sizes[0], copies.size() - d.sizes[0], copies.data() + d.sizes[0]);
    }
    MPI_Scatterv(copies.data(), split.counts.data(), split.starts.data(), d.unit.type,
                 is_root ? MPI_IN_PLACE : d.chunk.data(), d.count, d.unit.type, d.root, d.comm);
  }
};

/// What the methods with a communicator of just the receivers share. The root is its rank 0.
struct AmongReceivers {
  ScatterData& d;
  std::optional<Split> split = d.even ? std::nullopt : std::optional(Split(d, d.receivers, 0));

  mpi::Comm split_off() const {
    mpi::Comm receivers;
    MPI_Comm_split(d.comm, d.receives ? 0 : MPI_UNDEFINED, d.place, receivers.out());
    return receivers;
  }
  void scatter(MPI_Comm receivers) const {
    if (!d.receives) return;
    if (d.even) {
      MPI_Scatter(d.source.data(), d.count, d.item, d.chunk.data(), d.count, d.unit.type, 0,
                  receivers);
    } else {
      MPI_Scatterv(d.source.data(), split->counts.data(), split->starts.data(), d.item,
                   d.chunk.data(), d.count, d.unit.type, 0, receivers);
    }
  }
};

struct SubcommScatter : AmongReceivers {
  mpi::Comm receivers = split_off();

  explicit SubcommScatter(ScatterData& data) : AmongReceivers{data} {}
  void run() const { scatter(receivers); }
};

struct SubcommSplit : AmongReceivers {
  explicit SubcommSplit(ScatterData& data) : AmongReceivers{data} {}
  void run() const { scatter(split_off()); }
};

struct SubcommGroup : AmongReceivers {
  mpi::Group all;

  explicit SubcommGroup(ScatterData& data) : AmongReceivers{data} {
    MPI_Comm_group(d.comm, all.out());
  }
  void run() const {
    if (!d.receives) return;  // unlike a split, this needs only the members
    const int last = d.rank_of(d.receivers - 1);
    const bool wraps = last < d.root;
    int ranges[2][3] = {{d.root, wraps ? d.ranks - 1 : last, 1}, {0, last, 1}};
    mpi::Group members;
    MPI_Group_range_incl(all, wraps ? 2 : 1, ranges, members.out());
    mpi::Comm receivers;
    MPI_Comm_create_group(d.comm, members, tag, receivers.out());
    scatter(receivers);
  }
};

struct IsendLoop {
  ScatterData& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.sizes.size());

  void run() {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      MPI_Isend(d.source_at(offset), d.count_of(i), d.item, d.rank_of(i), tag, d.comm,
                &requests[i - 1]);
    });
    d.copy_own_chunk();
    MPI_Waitall(d.receivers - 1, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct IsendCopy {
  using Buffers = ChunkCopies;

  ScatterData& d;
  Array copies = buffers<ChunkCopies>(d).all;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.sizes.size());

  void run() {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      std::byte* copy = copies.data() + offset;
      d.copy_chunk(offset, d.sizes[i], copy);
      MPI_Isend(copy, d.count_of(i), d.unit.type, d.rank_of(i), tag, d.comm, &requests[i - 1]);
    });
    d.copy_own_chunk();
    MPI_Waitall(d.receivers - 1, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct SendLoop {
  ScatterData& d;

  void run() const {
    if (d.rank != d.root) return d.receive_chunk();
    d.for_other_receivers([&](int i, int64_t offset) {
      MPI_Send(d.source_at(offset), d.count_of(i), d.item, d.rank_of(i), tag, d.comm);
    });
    d.copy_own_chunk();
  }
};

/// Whether all chunks are equal. If not, the subcommunicator's methods call MPI_Scatterv too.
bool is_even(const Value& parameters) {
  return parameters.at("distribution").is_word("even") && parameters.find("counts") == nullptr;
}

/// Whether all ranks get equal chunks. With fewer receivers, `scatterv` has counts of zero.
bool is_even_to_all(const Value& parameters) {
  return is_even(parameters) && parameters.at("receivers").is_word("all");
}

constexpr auto subcommunicator = "a subcommunicator", sends = "a loop of sends";

const auto declared_scatter =
    Declare<ScatterData>(
        {.name = "scatter",
         .question = "How should an array be dealt out to some of the ranks?",
         .parameters =
             {job_parameter(
                  {"receivers", "all",
                   "how many ranks get a chunk, from the root on and the root included: a "
                   "number, a share such as 50%, or all",
                   check_receivers}),
              job_parameter(choice("distribution", {"even", "linear", "random"},
                                   "how the chunks' sizes vary over the receivers")),
              {"counts", "", "each receiver's bytes, or items of the layout, in place of sizes",
               list_of(size()), true},
              {.name = "layout",
               .help = "one item at the root, such as a matrix row; chunks arrive contiguous",
               .canonical = layout::canonical},
              {"root", "0", "the rank that has the array", integer(0, max_ranks)},
              seed_parameter("the random distribution"),
              ranks_parameter(),
              ranks_per_node_parameter(),
              spread_parameter(),
              nodes_parameter()},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .team = scatter_team,
         .sized_by = sized_by_counts,
         .collective = true,
         .timed = slowest_rank,
         .ways = {{"MPI_Scatterv", {"scatterv"}},
                  {"a subcommunicator", {"subcomm_scatter"}},
                  {"a loop of MPI_Isend", {"isend_loop"}}},
         .guidelines = {{"scatter_vs_scatterv",
                         "MPI_Scatter is no slower than MPI_Scatterv with equal counts",
                         "subcomm_scatter",
                         {"scatterv"},
                         is_even_to_all},
                        {"scatter_vs_sends",
                         "MPI_Scatter is no slower than a loop of sends",
                         "subcomm_scatter",
                         {"send_loop", "isend_loop"},
                         is_even}}})
        .method<Scatterv>("scatterv", "MPI_Scatterv on all ranks, with zero counts for the rest",
                          {.setup = true})
        .method<SubcommScatter>("subcomm_scatter", "MPI_Scatter in a communicator that is kept",
                                {.idiom = subcommunicator, .setup = true})
        .method<SubcommSplit>("subcomm_split", "the same, with MPI_Comm_split and free each time",
                              {.idiom = subcommunicator, .setup = true})
        .method<SubcommGroup>("subcomm_group", "the same, with MPI_Comm_create_group each time",
                              {.idiom = subcommunicator, .setup = true})
        .method<IsendLoop>("isend_loop", "one MPI_Isend for each receiver, then MPI_Waitall",
                           {.idiom = sends, .setup = true})
        .method<IsendCopy>("isend_copy", "the same, from a copy of each chunk",
                           {.idiom = sends, .setup = true})
        .method<SendLoop>("send_loop", "one MPI_Send for each receiver", {.idiom = sends})
        .method<PackScatterv>("pack_scatterv", "pack the items, then MPI_Scatterv",
                              {.with_key = "layout", .setup = true});

}  // namespace
}  // namespace mpibench::experiments
