// What a user might write with the public headers alone: a method for each experiment,
// and an experiment of their own.

#include <cstring>
#include <mpibench/mpibench.hpp>
#include <vector>

namespace {

using namespace mpibench;

struct Plain {
  Latency& d;

  void send() const {
    MPI_Send(d.out.data(), d.message.count, d.message.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(d.in.data(), d.message.count, d.message.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct Short : Plain {
  void send() const {
    MPI_Send(d.out.data(), d.message.count - 1, d.message.type, d.peer, tag, d.comm);
  }
};

struct Undeclared : Plain {
  Array packed = buffers<PackedBuffers>(d).out;
};

struct Streamed : Plain {
  explicit Streamed(Latency& data) : Plain{data} {
    if (d.memory.stream() == nullptr) throw Skip("has no stream");
  }
};

const auto latency =
    Extend<Latency>()
        .method<Plain>("own", "has its call", {.needs = {.call = "MPI_Send"}})
        .method<Plain>("no_call", "lacks its call", {.needs = {.call = "MPI_Teleport"}})
        .method<Plain>("threaded", "needs threads",
                       {.needs = {.thread_level = MPI_THREAD_MULTIPLE}})
        .method<Plain>("on_device", "needs a device", {.needs = {.spaces = {Space::device}}})
        .method<Short>("short", "leaves out a byte")
        .method<Undeclared>("undeclared", "has no type Buffers")
        .method<Streamed>("streamed", "",
                          {.with_key = "memory", .needs = {.spaces = {Space::device}}});

struct OneByOne {
  Bandwidth& d;

  void run_window() const {
    const auto [count, type] = d.message;
    for (const Array& out : d.out) MPI_Send(out.data(), count, type, d.peer, tag, d.comm);
    for (const Array& in : d.in)
      MPI_Recv(in.data(), count, type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct GatherBlocks {
  using Buffers = PackedBuffers;

  Layouts& d;
  std::vector<Block> blocks = d.blocks(Layouts::End::sender);
  Array packed = buffers<Buffers>(d).out;
  mpi::Datatype received = d.datatype(Layouts::End::receiver);

  void send() {
    for (std::byte* next = packed.data(); const Block& block : blocks) {
      std::memcpy(next, d.out.data() + block.offset, block.bytes);
      next += block.bytes;
    }
    MPI_Send(packed.data(), mpi::to_count(d.bytes), MPI_PACKED, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(d.in.data(), 1, received, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct EvenScatter {
  Scatter& d;

  void run() const {
    MPI_Scatter(d.source.data(), d.count, d.unit.type, d.chunk.data(), d.count, d.unit.type, d.root,
                d.comm);
  }
};

struct Iallreduce {
  Allreduce& d;
  MPI_Request request = MPI_REQUEST_NULL;

  void start() {
    MPI_Iallreduce(d.source.data(), d.result.data(), d.count, d.type, MPI_SUM, d.comm, &request);
  }
  void finish() { MPI_Wait(&request, MPI_STATUS_IGNORE); }
};

struct PostLargest {
  UnknownSize& d;

  void send(const UnknownSize::Outgoing& m) const {
    MPI_Send(m.data, m.size, MPI_BYTE, m.to, tag, d.comm);
  }
  UnknownSize::Arrival receive(std::byte* buffer) const {
    MPI_Status status;
    MPI_Recv(buffer, d.max_size, MPI_BYTE, d.source, tag, d.comm, &status);
    UnknownSize::Arrival arrival{0, status.MPI_SOURCE};
    MPI_Get_count(&status, MPI_BYTE, &arrival.size);
    return arrival;
  }
};

const auto bandwidth = Extend<Bandwidth>().method<OneByOne>("own", "blocking sends");
const auto datatype = Extend<Layouts>().method<GatherBlocks>("own", "gathers", {.setup = true});
const auto scatter = Extend<Scatter>().method<EvenScatter>("own", "MPI_Scatter");
const auto allreduce = Extend<Allreduce>().method<Iallreduce>("own", "MPI_Iallreduce");
const auto unknown = Extend<UnknownSize>().method<PostLargest>("own", "posts the largest size");

struct Shift : Workload {
  explicit Shift(const Context& context)
      : Workload(context),
        next(static_cast<int>((rank + context.parameters.at("distance").integer()) % ranks)),
        previous((2 * rank - next + ranks) % ranks),
        count(mpi::to_count(*context.size)),
        out(memory.add(count)),
        in(memory.add(count)) {
    profile.bytes = count;
    parcels.sends(out, {rank});
    parcels.receives(in, {previous});
  }
  Figures figures(double microseconds) const override { return {{"lap_us", ranks * microseconds}}; }

  int next, previous, count;
  Array out, in;
};

struct Sendrecv {
  Shift& d;
  int open = 0;

  void enter() { ++open; }
  void leave() { --open; }
  void run() const {
    if (open != 1) return;  // fails validation, unless the hooks run
    MPI_Sendrecv(d.out.data(), d.count, MPI_BYTE, d.next, tag, d.in.data(), d.count, MPI_BYTE,
                 d.previous, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

const auto shift = Declare<Shift>({.name = "shift",
                                   .question = "How should a ring pass data on?",
                                   .parameters = {{"distance", "1", "how far it goes", integer(1)}},
                                   .team = group_team})
                       .method<Sendrecv>("sendrecv", "MPI_Sendrecv",
                                         {.begin = &Sendrecv::enter, .end = &Sendrecv::leave});

struct StartsAndFinishes {
  Fields& d;
  std::vector<MPI_Request> requests = {};

  void post(bool sends, bool receives) {
    for (const Field& f : d.fields) {
      if (receives)
        MPI_Irecv(f.in.data(), f.count, f.type(), d.peer, tag, d.comm, &requests.emplace_back());
      if (sends)
        MPI_Isend(f.out.data(), f.count, f.type(), d.peer, tag, d.comm, &requests.emplace_back());
    }
  }
  void start() { post(true, true); }
  void finish() {
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  }
  void send() { post(true, false), finish(); }
  void receive() { post(false, true), finish(); }
};

const auto two_way = Extend<Fields>().method<StartsAndFinishes>("own", "");

/// For one variable.
struct FaceByFace {
  Halo& d;

  mpi::Datatype type_of(const Halo::Box& box) const {
    mpi::Datatype type;
    MPI_Type_create_subarray(3, d.shape.data(), box.count.data(), box.start.data(), MPI_ORDER_C,
                             d.element.type, type.out());
    MPI_Type_commit(type.out());
    return type;
  }
  void start() const {}
  void finish() const {
    for (size_t i = 0; i < d.sends.size(); ++i) {
      const Halo::Face &out = d.sends[i], &in = d.receives[i];
      MPI_Sendrecv(d.grid(), 1, type_of(out.box), out.rank, out.tag, d.grid(), 1, type_of(in.box),
                   in.rank, in.tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
};

struct Hasty : FaceByFace {
  void step() const { d.sweep(d.interior), finish(); }
};

const auto ghosts = Extend<Halo>().method<FaceByFace>("own", "").method<Hasty>("hasty", "");

/// A broadcast as a loop of sends.
struct SendLoop {
  Collective& d;

  explicit SendLoop(Collective& data) : d(data) {
    if (d.operation != Collective::Operation::bcast) throw Skip("is a broadcast");
  }
  void run() const {
    if (d.rank != d.root) {
      MPI_Recv(d.in.data(), d.shape.count, d.shape.type, d.root, tag, d.comm, MPI_STATUS_IGNORE);
      return;
    }
    for (int to = 0; to < d.ranks; ++to) {
      if (to != d.root) MPI_Send(d.out.data(), d.shape.count, d.shape.type, to, tag, d.comm);
    }
  }
};

template <bool accesses>
struct Fenced {
  Rma& d;
  std::unique_ptr<Rma::Window> window = d.make_window({});

  void run() const {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, *window);
    if (accesses && d.is_origin) d.access(*window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, *window);
  }
  Payload& payload() { return *window; }
};

struct LegByLeg {
  Chain& d;

  void run() const {
    for (const Chain::Leg& leg : d.legs) {
      MPI_Sendrecv(leg.out.data(), d.message.count, d.message.type, leg.to, leg.tag, leg.in.data(),
                   d.message.count, d.message.type, leg.from, leg.tag, d.comm, MPI_STATUS_IGNORE);
    }
  }
};

struct SynchronousTrip {
  Links& d;

  void run() const {
    const auto [count, type] = d.message;
    if (d.leads) MPI_Ssend(d.out.data(), count, type, d.peer, tag, d.comm);
    MPI_Recv(d.in.data(), count, type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    if (!d.leads) MPI_Ssend(d.out.data(), count, type, d.peer, tag, d.comm);
  }
};

struct AnyTag {
  Tagged& d;

  void send() const {
    const auto [kind, size] = d.messages.next();
    MPI_Send(d.messages.out.body(), size, MPI_BYTE, d.peer, kind, d.comm);
  }
  void receive() const {
    MPI_Status status;
    MPI_Recv(d.messages.in[0].body(), d.messages.largest, MPI_BYTE, d.peer, MPI_ANY_TAG, d.comm,
             &status);
    TaggedMessages::Header header{status.MPI_TAG};
    MPI_Get_count(&status, MPI_BYTE, &header.size);
    d.messages.deliver(header, d.messages.in[0]);
  }
};

struct HeaderFirst {
  TaggedBcast& d;

  void run() const {
    auto header = d.rank == 0 ? d.messages.next() : TaggedMessages::Header{};
    MPI_Bcast(&header, 2, MPI_INT, 0, d.comm);
    MPI_Bcast(d.envelope(0).body(), header.size, MPI_BYTE, 0, d.comm);
    d.messages.deliver(header, d.envelope(0));
  }
};

struct GatherSection {
  using Buffers = PackedBuffers;

  ArraySection& d;
  std::vector<Block> blocks = d.blocks();
  Array packed = buffers<Buffers>(d).out;

  void send() const {
    for (std::byte* next = packed.data(); const Block& block : blocks) {
      std::memcpy(next, d.array.data() + block.offset, block.bytes);
      next += block.bytes;
    }
    MPI_Send(packed.data(), d.count, d.type, d.peer, tag, d.comm);
  }
  void receive() const { d.receive(); }
};

/// One block after the other, packed by the workload's own loops.
struct RankByRank {
  using Buffers = PackedBuffers;

  Transpose& d;
  PackedBuffers packed = buffers<Buffers>(d);

  void run() const {
    for (int step = 0; step < d.members; ++step) {
      const int peer = (step + d.members - d.member) % d.members;
      d.pack(peer, packed.out.data());
      MPI_Sendrecv(packed.out.data(), d.sent_to(peer), d.element.type, peer, tag, packed.in.data(),
                   d.received_from(peer), d.element.type, peer, tag, d.group, MPI_STATUS_IGNORE);
      d.unpack(peer, packed.in.data());
    }
  }
};

struct BlockingSends {
  Neighbors& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.receives.size());

  void run() {
    for (int i = 0; const Neighbors::Message& m : d.receives)
      MPI_Irecv(d.in.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm, &requests[i++]);
    for (const Neighbors::Message& m : d.sends)
      MPI_Send(d.out.data() + m.start, m.count, MPI_BYTE, m.rank, m.tag, d.comm);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

struct ThroughRoot {
  Reductions& d;

  void run() const {
    for (int i = 0; i < d.calls; ++i)
      MPI_Reduce(d.sources[i].data(), d.results[i].data(), d.count, d.type, d.op, 0, d.comm);
    for (const Array& result : d.results) MPI_Bcast(result.data(), d.count, d.type, 0, d.comm);
  }
};

const auto transpose = Extend<Transpose>().method<RankByRank>("own", "");
const auto neighbors = Extend<Neighbors>().method<BlockingSends>("own", "");
const auto reductions = Extend<Reductions>().method<ThroughRoot>("own", "");
const auto collective = Extend<Collective>().method<SendLoop>(
    "own", "",
    {.applies = [](const Value& keys) { return keys.at("operation").is_word("bcast"); }});
const auto rma =
    Extend<Rma>()
        .method<Fenced<false>>("idle", "", {.by_name = true, .payload = &Fenced<false>::payload})
        .method<Fenced<true>>("own", "", {.payload = &Fenced<true>::payload});
const auto chain = Extend<Chain>().method<LegByLeg>("own", "");
const auto links = Extend<Links>().method<SynchronousTrip>("own", "");
const auto tagged = Extend<Tagged>().method<AnyTag>("own", "");
const auto tagged_bcast = Extend<TaggedBcast>().method<HeaderFirst>("own", "");
const auto section = Extend<ArraySection>().method<GatherSection>("own", "");

}  // namespace
