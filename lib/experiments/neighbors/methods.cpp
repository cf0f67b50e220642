#include "experiments/common/window.hpp"
#include "experiments/neighbors/pattern.hpp"
#include "experiments/neighbors/workload.hpp"

namespace mpibench::experiments {
namespace {

struct Isend {
  NeighborsData& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.receives.size() + d.sends.size());

  void run() {
    int posted = 0;
    for (const Neighbors::Message& m : d.receives)
      MPI_Irecv(d.in.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm,
                &requests[posted++]);
    for (const Neighbors::Message& m : d.sends)
      MPI_Isend(d.out.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm,
                &requests[posted++]);
    MPI_Waitall(posted, requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct Persistent {
  std::vector<mpi::PersistentRequest> owners;
  std::vector<MPI_Request> requests;

  explicit Persistent(NeighborsData& d) {
    d.require_fixed_buffers();
    for (const Neighbors::Message& m : d.receives)
      MPI_Recv_init(d.in.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm,
                    owners.emplace_back().out());
    for (const Neighbors::Message& m : d.sends)
      MPI_Send_init(d.out.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm,
                    owners.emplace_back().out());
    requests.assign(owners.begin(), owners.end());
  }
  void run() {
    if (requests.empty()) return;
    MPI_Startall(static_cast<int>(requests.size()), requests.data());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

/// The graph has one edge for all the messages to one rank.
struct NeighborAlltoallv {
  NeighborsData& d;
  Peers to = d.destinations, from = d.sources;
  mpi::Comm graph;

  explicit NeighborAlltoallv(NeighborsData& data) : d(data) {
    // Some libraries refuse a null pointer, even for an empty list.
    for (auto* list : {&to.ranks, &to.counts, &to.starts, &from.ranks, &from.counts, &from.starts})
      list->reserve(1);
    MPI_Dist_graph_create_adjacent(d.comm, from.size(), from.ranks.data(), from.counts.data(),
                                   to.size(), to.ranks.data(), to.counts.data(), MPI_INFO_NULL, 0,
                                   graph.out());
  }
  void run() const {
    MPI_Neighbor_alltoallv(d.out.data(), to.counts.data(), to.starts.data(), MPI_BYTE, d.in.data(),
                           from.counts.data(), from.starts.data(), MPI_BYTE, graph);
  }
};

struct Alltoallv {
  NeighborsData& d;
  Peers to = for_all_ranks(d.destinations), from = for_all_ranks(d.sources);

  Peers for_all_ranks(const Peers& some) const {
    Peers all{.counts = std::vector<int>(d.ranks), .starts = std::vector<int>(d.ranks)};
    for (int i = 0; i < some.size(); ++i) {
      all.counts[some.ranks[i]] = some.counts[i];
      all.starts[some.ranks[i]] = some.starts[i];
    }
    return all;
  }
  void run() const {
    MPI_Alltoallv(d.out.data(), to.counts.data(), to.starts.data(), MPI_BYTE, d.in.data(),
                  from.counts.data(), from.starts.data(), MPI_BYTE, d.comm);
  }
};

/// Tells each of `told` where its bytes start on this rank. Returns what `telling` said of theirs.
std::vector<int> swap_starts(const Peers& told, const Peers& telling, MPI_Comm comm) {
  std::vector<int> starts(telling.size());
  std::vector<MPI_Request> requests(told.size() + telling.size());
  for (int i = 0; i < telling.size(); ++i)
    MPI_Irecv(&starts[i], 1, MPI_INT, telling.ranks[i], tag, comm, &requests[i]);
  for (int i = 0; i < told.size(); ++i)
    MPI_Isend(&told.starts[i], 1, MPI_INT, told.ranks[i], tag, comm, &requests[telling.size() + i]);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return starts;
}

/// The receive buffer is a window. Only neighbours synchronise.
struct Put {
  struct Buffers {
    explicit Buffers(NeighborsData& d) { d.memory.expect(d.in.size()); }  // the window
  };

  NeighborsData& d;
  std::byte* exposed = nullptr;
  mpi::Window window;
  Array arrived{&exposed, 0, d.in.size()};
  Parcels parcels = d.payload_in(d.out, arrived);
  std::vector<int> places;
  mpi::Group origins, targets;

  explicit Put(NeighborsData& data) : d(data) {
    d.require_fixed_buffers();
    window = allocate_window(d.comm, d.in.size() + 1, &exposed);
    places = swap_starts(d.sources, d.destinations, d.comm);
    mpi::Group all;
    MPI_Comm_group(d.comm, all.out());
    if (d.sources.size() > 0)
      MPI_Group_incl(all, d.sources.size(), d.sources.ranks.data(), origins.out());
    if (d.destinations.size() > 0)
      MPI_Group_incl(all, d.destinations.size(), d.destinations.ranks.data(), targets.out());
  }
  void run() const {
    const Peers& to = d.destinations;
    if (!origins.is_null()) MPI_Win_post(origins, 0, window);
    if (!targets.is_null()) MPI_Win_start(targets, 0, window);
    for (int i = 0; i < to.size(); ++i)
      MPI_Put(d.out.data() + to.starts[i], to.counts[i], MPI_BYTE, to.ranks[i], places[i],
              to.counts[i], MPI_BYTE, window);
    if (!targets.is_null()) MPI_Win_complete(window);
    if (!origins.is_null()) MPI_Win_wait(window);
  }
  Payload& payload() { return parcels; }
};

/// The send buffer is shared memory. An empty message tells a neighbour on the node to copy its
/// part from there, and another says that it has. To other nodes the first message carries the
/// data.
struct SharedWindow {
  struct Buffers {
    explicit Buffers(NeighborsData& d) { d.memory.expect(d.out.size()); }  // the window
  };

  NeighborsData& d;
  const Peers &to = d.destinations, &from = d.sources;
  mpi::Comm node;
  mpi::Window window;
  std::byte* own = nullptr;
  Parcels parcels = d.payload_in({&own, 0, d.out.size()}, d.in);
  std::vector<const std::byte*> to_shared, from_shared;
  std::vector<int> places;
  std::vector<MPI_Request> arrivals = std::vector<MPI_Request>(from.size()),
                           others =
                               std::vector<MPI_Request>(2 * to.ranks.size() + from.ranks.size());

  explicit SharedWindow(NeighborsData& data) : d(data) {
    d.require_fixed_buffers();
    MPI_Comm_split_type(d.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out());
    window = allocate_window(node, d.out.size() + 1, &own, true);
    for (const int rank : to.ranks) to_shared.push_back(shared_memory_of(window, d.comm, rank));
    for (const int rank : from.ranks) from_shared.push_back(shared_memory_of(window, d.comm, rank));
    places = swap_starts(to, from, d.comm);
  }
  void begin() const { MPI_Win_lock_all(MPI_MODE_NOCHECK, window); }
  void end() const { MPI_Win_unlock_all(window); }
  void run() {
    constexpr int ready = 0, copied = 1;
    int posted = 0;
    for (int i = 0; i < from.size(); ++i)
      MPI_Irecv(d.in.data() + from.starts[i], from_shared[i] ? 0 : from.counts[i], MPI_BYTE,
                from.ranks[i], ready, d.comm, &arrivals[i]);
    MPI_Win_sync(window);
    for (int i = 0; i < to.size(); ++i) {
      MPI_Isend(own + to.starts[i], to_shared[i] ? 0 : to.counts[i], MPI_BYTE, to.ranks[i], ready,
                d.comm, &others[posted++]);
      if (to_shared[i])
        MPI_Irecv(nullptr, 0, MPI_BYTE, to.ranks[i], copied, d.comm, &others[posted++]);
    }
    for (int left = from.size(), i = 0; left > 0; --left) {
      MPI_Waitany(from.size(), arrivals.data(), &i, MPI_STATUS_IGNORE);
      if (!from_shared[i]) continue;
      MPI_Win_sync(window);
      std::memcpy(d.in.data() + from.starts[i], from_shared[i] + places[i], from.counts[i]);
      MPI_Isend(nullptr, 0, MPI_BYTE, from.ranks[i], copied, d.comm, &others[posted++]);
    }
    MPI_Waitall(posted, others.data(), MPI_STATUSES_IGNORE);
  }
  Payload& payload() { return parcels; }
};

constexpr auto messages = "point-to-point messages", collective = "a collective call";

const auto declared_neighbors =
    Declare<NeighborsData>(
        {.name = "neighbors",
         .question = "How should data be exchanged with a few known ranks?",
         .parameters =
             {messages_parameter(),
              matrix_parameter(),
              {"type", "f64", "the elements of `matrix`'s vector, or of a ring's messages",
               element()},
              job_parameter(
                  {"degree", "6",
                   "by default ranks form a ring, and each sends to so many of its nearest",
                   integer(1, 1000)}),
              ranks_parameter(),
              ranks_per_node_parameter(),
              spread_parameter(),
              nodes_parameter()},
         .sizes = "{from=48, to=3MiB, factor=4}",
         .team = neighbors_team,
         .sized_by = listed_transfers,
         .timed = [](const Value&) { return "a whole exchange"; },
         .ways = {{"MPI_Isend and MPI_Irecv", {"isend"}},
                  {"persistent requests", {"persistent"}},
                  {"a neighbourhood collective", {"neighbor_alltoallv"}}}})
        .method<Isend>("isend", "MPI_Irecv and MPI_Isend for each message, then MPI_Waitall",
                       {.idiom = messages})
        .method<Persistent>("persistent", "a persistent request for each message, and MPI_Startall",
                            {.idiom = messages, .setup = true})
        .method<NeighborAlltoallv>("neighbor_alltoallv",
                                   "one collective on a graph of the neighbours",
                                   {.idiom = collective, .setup = true})
        .method<Alltoallv>("alltoallv", "MPI_Alltoallv, with counts of zero for the other ranks",
                           {.idiom = collective, .setup = true})
        .method<Put>("put", "MPI_Put into the neighbours' receive buffers, which are windows",
                     {.role = Role::new_layout, .setup = true, .payload = &Put::payload})
        .method<SharedWindow>("shared_window",
                              "neighbours on a node copy from a shared send buffer",
                              {.role = Role::new_layout,
                               .setup = true,
                               .begin = &SharedWindow::begin,
                               .end = &SharedWindow::end,
                               .payload = &SharedWindow::payload});

}  // namespace
}  // namespace mpibench::experiments
