#include "experiments/tagged/messages.hpp"

namespace mpibench::experiments {
namespace {

struct HeaderBody {
  Tagged& d;
  TaggedMessages& m = d.messages;

  void send() const {
    const Header header = m.next();
    MPI_Send(&header, 2, MPI_INT, d.peer, tag, d.comm);
    MPI_Send(m.out.body(), header.size, MPI_BYTE, d.peer, tag, d.comm);
  }
  void receive() const {
    Header header{};
    MPI_Recv(&header, 2, MPI_INT, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    const Envelope& in = m.in[header.kind];
    MPI_Recv(in.body(), header.size, MPI_BYTE, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    m.deliver(header, in);
  }
  double sent_bytes() const { return *d.profile.mean_bytes + 2 * sizeof(int); }
};

/// The sending side of the methods in which the tag is the kind.
struct KindAsTag {
  Tagged& d;
  TaggedMessages& m = d.messages;

  void send() const {
    const Header header = m.next();
    MPI_Send(m.out.body(), header.size, MPI_BYTE, d.peer, header.kind, d.comm);
  }
};

struct TagWaitany : KindAsTag {
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(m.kinds());
  std::optional<int> used = {};

  void post(int kind) {
    MPI_Irecv(m.in[kind].body(), m.capacities[kind], MPI_BYTE, d.peer, kind, d.comm,
              &requests[kind]);
  }
  void begin() {
    for (int kind = 0; kind < m.kinds(); ++kind) post(kind);
  }
  /// Sends before it reposts the receive that was used, so that the reply is not delayed.
  void send() {
    KindAsTag::send();
    if (used) post(*std::exchange(used, std::nullopt));
  }

  void receive() {
    Header header{};
    MPI_Status status;
    MPI_Waitany(m.kinds(), requests.data(), &header.kind, &status);
    MPI_Get_count(&status, MPI_BYTE, &header.size);
    m.deliver(header, m.in[header.kind]);
    used = header.kind;
  }

  void end() {
    if (used) post(*std::exchange(used, std::nullopt));
    for (MPI_Request& request : requests) MPI_Cancel(&request);
    MPI_Waitall(m.kinds(), requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct TagMprobe : KindAsTag {
  void receive() const {
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(d.peer, MPI_ANY_TAG, d.comm, &message, &status);
    Header header{.kind = status.MPI_TAG};
    MPI_Get_count(&status, MPI_BYTE, &header.size);
    MPI_Mrecv(m.in[header.kind].body(), header.size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    m.deliver(header, m.in[header.kind]);
  }
};

struct Union {
  Tagged& d;
  TaggedMessages& m = d.messages;

  int sent_bytes() const { return sizeof(Header) + m.largest; }
  void send() const {
    *m.out.header() = m.next();
    MPI_Send(m.out.header(), sent_bytes(), MPI_BYTE, d.peer, tag, d.comm);
  }
  void receive() const {
    const Envelope& in = m.in[0];
    MPI_Recv(in.header(), sent_bytes(), MPI_BYTE, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    m.deliver(*in.header(), in);
  }
};

const auto declared_tagged =
    Declare<Tagged>({.name = "tagged",
                     .question = "How should a rank receive one of several kinds of struct?",
                     .parameters = {kinds_parameter(), seed_parameter("the order of the kinds"),
                                    placement_parameter()},
                     .sizes = "{from=64, to=256KiB, factor=4}",
                     .sized_by = sized_by_kinds,
                     .timed = round_trip_or_exchange})
        .method<HeaderBody>("header_body",
                            "one message with kind and size, another with the struct",
                            {.sent_bytes = &HeaderBody::sent_bytes})
        .method<TagWaitany>("tag_waitany",
                            "the tag is the kind; one MPI_Irecv for each, MPI_Waitany",
                            {.setup = true, .begin = &TagWaitany::begin, .end = &TagWaitany::end})
        .method<TagMprobe>("tag_mprobe", "the tag is the kind; MPI_Mprobe, then MPI_Mrecv")
        .method<Union>("union", "one message with a header, always of the largest size",
                       {.sent_bytes = &Union::sent_bytes});

}  // namespace
}  // namespace mpibench::experiments
