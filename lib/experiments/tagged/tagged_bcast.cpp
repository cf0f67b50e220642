#include "experiments/tagged/messages.hpp"

namespace mpibench::experiments {
namespace {

constexpr int root = TaggedBcast::root;

struct HeaderBody {
  TaggedBcast& d;

  void run() const {
    Header header = d.rank == root ? d.messages.next() : Header{};
    MPI_Bcast(&header, 2, MPI_INT, root, d.comm);
    const Envelope envelope = d.envelope(header.kind);
    MPI_Bcast(envelope.body(), header.size, MPI_BYTE, root, d.comm);
    d.messages.deliver(header, envelope);
  }
  double sent_bytes() const { return *d.profile.mean_bytes + 2 * sizeof(int); }
};

struct Union {
  TaggedBcast& d;

  int sent_bytes() const { return sizeof(Header) + d.messages.largest; }
  void run() const {
    const Envelope envelope = d.envelope(0);
    if (d.rank == root) *envelope.header() = d.messages.next();
    MPI_Bcast(envelope.header(), sent_bytes(), MPI_BYTE, root, d.comm);
    d.messages.deliver(*envelope.header(), envelope);
  }
};

/// A broadcast's length is fixed before it is posted, so each kind goes at its largest.
struct IbcastPerKind {
  static constexpr int none = -1;
  TaggedBcast& d;
  std::vector<mpi::Comm> comms;
  std::vector<MPI_Request> requests;
  std::vector<Header*> posted;
  int last = none;  // the kind whose buffer the application may still be reading

  explicit IbcastPerKind(TaggedBcast& data)
      : d(data),
        comms(d.messages.kinds()),
        requests(comms.size(), MPI_REQUEST_NULL),
        posted(comms.size()) {
    for (mpi::Comm& comm : comms) MPI_Comm_dup(d.comm, comm.out());
  }
  void post(int kind) {
    posted[kind] = d.envelope(kind).header();
    MPI_Ibcast(posted[kind], sizeof(Header) + d.messages.capacities[kind], MPI_BYTE, root,
               comms[kind], &requests[kind]);
  }
  void begin() {
    last = none;
    for (int kind = 0; d.rank != root && kind < d.messages.kinds(); ++kind) post(kind);
  }
  void run() {
    if (d.rank == root) {
      *d.messages.out.header() = d.messages.next();
      post(last = d.messages.next().kind);
      MPI_Wait(&requests[last], MPI_STATUS_IGNORE);
    } else {
      if (last != none) post(last);
      MPI_Waitany(d.messages.kinds(), requests.data(), &last, MPI_STATUS_IGNORE);
      d.messages.deliver(*posted[last], d.envelope(last));
    }
  }
  /// A collective can't be cancelled, so the root has to join each one that is pending.
  void end() {
    PMPI_Barrier(d.comm);  // or a slow rank might take one of these for the last message
    for (int kind = 0; d.rank == root && kind < d.messages.kinds(); ++kind) {
      if (kind != last) post(kind);
    }
    MPI_Waitall(d.messages.kinds(), requests.data(), MPI_STATUSES_IGNORE);
  }
  double sent_bytes() const { return sizeof(Header) + d.messages.mean_capacity(); }
};

TeamRequest team(const Value& parameters) {
  TeamRequest request = group_team(parameters);
  request.min_ranks = 2;
  return request;
}

const auto declared_tagged_bcast =
    Declare<TaggedBcast>(
        {.name = "tagged_bcast",
         .question = "How should one of several kinds of struct be broadcast?",
         .parameters = {kinds_parameter(), seed_parameter("the order of the kinds"),
                        ranks_parameter(), ranks_per_node_parameter(), spread_parameter(),
                        nodes_parameter()},
         .sizes = "{from=64, to=256KiB, factor=4}",
         .team = team,
         .sized_by = sized_by_kinds,
         .collective = true,
         .timed = slowest_rank})
        .method<HeaderBody>("header_body",
                            "one MPI_Bcast with kind and size, another with the struct",
                            {.sent_bytes = &HeaderBody::sent_bytes})
        .method<Union>("union", "one MPI_Bcast with a header, always of the largest size",
                       {.sent_bytes = &Union::sent_bytes})
        .method<IbcastPerKind>("ibcast_per_kind",
                               "a communicator and a pending MPI_Ibcast for each kind",
                               {.setup = true,
                                .begin = &IbcastPerKind::begin,
                                .end = &IbcastPerKind::end,
                                .sent_bytes = &IbcastPerKind::sent_bytes});

}  // namespace
}  // namespace mpibench::experiments
