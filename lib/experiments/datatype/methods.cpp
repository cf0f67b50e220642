#include <algorithm>
#include <array>
#include <span>

#include "experiments/common/kit.hpp"
#include "experiments/common/pack_buffer.hpp"
#include "experiments/datatype/device.hpp"
#include "experiments/datatype/kernels.hpp"
#include "experiments/datatype/workload.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

using layout::make_datatype;

struct Datatype {
  LayoutData& d;
  mpi::Datatype sent = make_datatype(d.ends.sent);
  mpi::Datatype received = make_datatype(d.ends.received);

  void send() const { MPI_Send(d.out.data(), 1, sent, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.in.data(), 1, received, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  void exchange() const {
    MPI_Sendrecv(d.out.data(), 1, sent, d.peer, tag, d.in.data(), 1, received, d.peer, tag, d.comm,
                 MPI_STATUS_IGNORE);
  }
};

struct Persistent {
  mpi::Datatype sent, received;
  mpi::PersistentRequest sending, receiving;

  explicit Persistent(LayoutData& d)
      : sent(make_datatype(d.ends.sent)), received(make_datatype(d.ends.received)) {
    d.require_fixed_buffers();
    MPI_Send_init(d.out.data(), 1, sent, d.peer, tag, d.comm, sending.out());
    MPI_Recv_init(d.in.data(), 1, received, d.peer, tag, d.comm, receiving.out());
  }

  void send() {
    MPI_Start(sending.out());
    MPI_Wait(sending.out(), MPI_STATUS_IGNORE);
  }
  void receive() {
    MPI_Start(receiving.out());
    MPI_Wait(receiving.out(), MPI_STATUS_IGNORE);
  }
  void exchange() const {
    std::array<MPI_Request, 2> both{receiving, sending};
    MPI_Startall(2, both.data());
    MPI_Waitall(2, both.data(), MPI_STATUSES_IGNORE);
  }
};

struct DatatypeFresh {
  explicit DatatypeFresh(LayoutData& data) : d(data) {
    const Datatype trial{d};  // skips now, if the types can't be made
  }

  void send() const {
    const mpi::Datatype type = make_datatype(d.ends.sent);
    MPI_Send(d.out.data(), 1, type, d.peer, tag, d.comm);
  }
  void receive() const {
    const mpi::Datatype type = make_datatype(d.ends.received);
    MPI_Recv(d.in.data(), 1, type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  void exchange() const {
    const mpi::Datatype sent = make_datatype(d.ends.sent);
    const mpi::Datatype other = d.ends.alike ? mpi::Datatype() : make_datatype(d.ends.received);
    MPI_Sendrecv(d.out.data(), 1, sent, d.peer, tag, d.in.data(), 1, d.ends.alike ? sent : other,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }

  LayoutData& d;
};

struct MpiPack {
  using Buffers = PackedBuffers;

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  mpi::Datatype sent = layout::make_datatype_to_pack(d.ends.sent);
  mpi::Datatype received = layout::make_datatype_to_pack(d.ends.received);
  int capacity = std::max(room_for(sent), room_for(received));
  PackBuffer out{packed.out, capacity}, in{packed.in, capacity};

  int room_for(MPI_Datatype type) const {
    int bytes = mpi::to_count(d.bytes);  // throws Skip if it overflows an int
    MPI_Pack_size(1, type, d.comm, &bytes);
    return bytes;
  }
  int pack() {
    int position = 0;
    MPI_Pack(d.out.data(), 1, sent, out.data(), capacity, &position, d.comm);
    return position;
  }
  void unpack() {
    int position = 0;
    MPI_Unpack(in.data(), capacity, &position, d.in.data(), 1, received, d.comm);
  }

  void send() { MPI_Send(out.data(), pack(), MPI_PACKED, d.peer, tag, d.comm); }
  void receive() {
    MPI_Recv(in.data(), capacity, MPI_PACKED, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() {
    MPI_Sendrecv(out.data(), pack(), MPI_PACKED, d.peer, tag, in.data(), capacity, MPI_PACKED,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

template <class Packer>
struct ByHand {
  using Buffers = PackerBuffers;

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  mpi::Bytes all{d.bytes};
  Packer sent{d.ends.sent};
  Packer received{d.ends.received};

  void send() const {
    sent.pack(d.out.data(), packed.out.data());
    MPI_Send(packed.out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(packed.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    received.unpack(packed.in.data(), d.in.data());
  }
  void exchange() const {
    sent.pack(d.out.data(), packed.out.data());
    MPI_Sendrecv(packed.out.data(), all.count, all.type, d.peer, tag, packed.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    received.unpack(packed.in.data(), d.in.data());
  }
};

struct ByKernels : ByHand<layout::TunedPacker> {
  explicit ByKernels(LayoutData& data) : ByHand{data} {
    sent.tune(d.out.data(), packed.out.data(), d.bytes);
    received.tune(d.in.data(), packed.in.data(), d.bytes);
  }
};

std::string block_list_note(const ByHand<layout::PlainPacker>& method) {
  const bool listed = method.sent.uses_block_list() || method.received.uses_block_list();
  return listed ? "fits no plain loop, so it copies from a block list" : "";
}

/// Two chunks take turns: while one is in flight, the other is packed or unpacked.
struct Pipelined {
  struct Buffers {
    explicit Buffers(LayoutData& d)
        : out(d.memory.add_scratch(std::min(2 * d.chunk, d.bytes))),
          in(d.memory.add_scratch(out.size())) {
      buffers<BlockLists>(d);
    }
    Array out, in;
  };

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  int chunk = mpi::to_count(std::min(d.chunk, d.bytes));
  int64_t chunks = d.bytes == 0 ? 1 : (d.bytes - 1) / chunk + 1;
  layout::TunedPacker sent{d.ends.sent};
  layout::TunedPacker received{d.ends.received};
  std::array<MPI_Request, 2> sends{MPI_REQUEST_NULL, MPI_REQUEST_NULL}, receives{};

  explicit Pipelined(LayoutData& data) : d(data) {
    sent.tune(d.out.data(), packed.out.data(), chunk);
    received.tune(d.in.data(), packed.in.data(), chunk);
  }

  int length(int64_t i) const {
    return static_cast<int>(std::min<int64_t>(chunk, d.bytes - i * chunk));
  }
  std::byte* slot(Array two, int64_t i) const { return two.data() + i % 2 * chunk; }

  void pack_and_send(int64_t i) {
    if (i >= 2) MPI_Wait(&sends[i % 2], MPI_STATUS_IGNORE);
    sent.pack(d.out.data(), slot(packed.out, i), i * chunk, i * chunk + length(i));
    MPI_Isend(slot(packed.out, i), length(i), MPI_BYTE, d.peer, tag, d.comm, &sends[i % 2]);
  }
  void post(int64_t i) {
    if (i >= chunks) return;
    MPI_Irecv(slot(packed.in, i), length(i), MPI_BYTE, d.peer, tag, d.comm, &receives[i % 2]);
  }
  void wait_and_unpack(int64_t i) {
    MPI_Wait(&receives[i % 2], MPI_STATUS_IGNORE);
    received.unpack(slot(packed.in, i), d.in.data(), i * chunk, i * chunk + length(i));
  }

  void send() {
    for (int64_t i = 0; i < chunks; ++i) pack_and_send(i);
    MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
  }
  void receive() {
    post(0);
    for (int64_t i = 0; i < chunks; ++i) {
      post(i + 1);
      wait_and_unpack(i);
    }
  }
  void exchange() {
    for (int64_t i = 0; i <= chunks; ++i) {
      post(i);
      if (i < chunks) pack_and_send(i);
      if (i > 0) wait_and_unpack(i - 1);
    }
    MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
  }
};

/// Sends a window of blocks at a time: a library's cost per message grows with the number pending.
struct PerBlock {
  using Buffers = BlockLists;
  static constexpr int window = 64;

  LayoutData& d;
  std::vector<Piece> pieces = common_pieces(d.ends);
  std::array<MPI_Request, window + window> requests{};

  void move(bool sends, bool receives) {
    for (std::span rest(pieces); !rest.empty();) {
      const std::span some = rest.first(std::min<size_t>(window, rest.size()));
      int pending = 0;
      for (const Piece& p : some.first(receives ? some.size() : 0)) {
        MPI_Irecv(d.in.data() + p.to, p.bytes, MPI_BYTE, d.peer, tag, d.comm, &requests[pending++]);
      }
      for (const Piece& p : some.first(sends ? some.size() : 0)) {
        MPI_Isend(d.out.data() + p.from, p.bytes, MPI_BYTE, d.peer, tag, d.comm,
                  &requests[pending++]);
      }
      MPI_Waitall(pending, requests.data(), MPI_STATUSES_IGNORE);
      rest = rest.subspan(some.size());
    }
  }
  void send() { move(true, false); }
  void receive() { move(false, true); }
  void exchange() { move(true, true); }
};

struct Contiguous {
  using Buffers = PackedBuffers;

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  mpi::Bytes all{d.bytes};
  Parcels parcels;

  explicit Contiguous(LayoutData& data) : d(data) {
    parcels.sends(packed.out, {d.rank});
    parcels.receives(packed.in, {d.peer});
  }

  void send() const { MPI_Send(packed.out.data(), all.count, all.type, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(packed.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  void exchange() const {
    MPI_Sendrecv(packed.out.data(), all.count, all.type, d.peer, tag, packed.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  Payload& payload() { return parcels; }
};

Value chunk_size(const Value& value) {
  return value.with(value.with(value.size()).integer(1, int64_t{1} << 30));
}

constexpr auto by_datatype = "a datatype", packing = "packing", by_kernel = "a kernel";

const auto declared_datatype =
    Declare<LayoutData>(
        {.name = "datatype",
         .question = "Is a derived datatype faster than packing the data?",
         .parameters = {{"layout", "{kind=vector,block=3,stride=8,of=f64}",
                         "where the elements lie; with sizes, leave the outermost count out",
                         layout::canonical},
                        {"receive_layout", "",
                         "another layout for the receiver, with the same elements",
                         layout::canonical},
                        {.name = "chunk",
                         .fallback = "64KiB",
                         .help = "how much `pipelined` packs at a time",
                         .canonical = chunk_size,
                         .method = "pipelined"},
                        exchange_parameter(),
                        placement_parameter(),
                        memory_parameter(true)},
         .sizes = "{from=96, to=6MiB, factor=4}",
         .sized_by = complete_layout,
         .timed = round_trip_or_exchange,
         .ways = {{"a derived datatype", {"datatype"}},
                  {"packing", {"manual", "mpi_pack"}},
                  {"packing with a kernel", {"kernel", "kernel_pinned", "kernel_staged"}}},
         .guidelines = {datatype_vs_pack("datatype"),
                        one_message_vs_many("contiguous", {"per_block"}),
                        smaller_vs_larger("contiguous")}})
        .method<Datatype>("datatype", "MPI_Send with a derived datatype that is kept",
                          {.idiom = by_datatype, .setup = true, .needs = any_space()})
        .method<DatatypeFresh>("datatype_fresh",
                               "a datatype that is created, committed and freed each time",
                               {.idiom = by_datatype, .needs = any_space()})
        .method<MpiPack>("mpi_pack", "MPI_Pack with the datatype; one contiguous message",
                         {.idiom = packing, .setup = true, .needs = any_space()})
        .method<ByHand<layout::PlainPacker>>(
            "manual", "pack with the plain loop that a user writes",
            {.idiom = packing, .setup = true, .note = block_list_note})
        .method<ByKernels>("manual_tuned", "pack with vector kernels for this CPU",
                           {.idiom = packing, .setup = true})
        .method<Pipelined>("pipelined",
                           "pack a chunk with vector kernels while the previous one is sent",
                           {.idiom = packing, .setup = true})
        .method<PerBlock>("per_block", "one MPI_Isend for each contiguous block",
                          {.setup = true, .needs = any_space()})
        .method<Contiguous>("contiguous", "the same number of bytes, from a contiguous buffer",
                            {.role = Role::reference, .payload = &Contiguous::payload})
        .method<Persistent>("persistent", "persistent requests with the datatype",
                            {.idiom = by_datatype, .setup = true, .needs = any_space()})
        .method<StagedSpan>(
            "staged", "copy all that the layout spans to pinned memory, and pack there",
            {.idiom = "staging", .with_key = "memory", .setup = true, .needs = staging()})
        .method<Copy2d>(
            "copy_2d", "2-D copies to pinned memory, in slices that overlap",
            {.idiom = "2-D copies", .with_key = "memory", .setup = true, .needs = staging()})
        .method<Copy2dDevice>(
            "copy_2d_device", "2-D copies to a buffer on the device, which MPI is given",
            {.idiom = "2-D copies", .with_key = "memory", .setup = true, .needs = any_space()})
        .method<PackByKernel<DeviceBuffers>>(
            "kernel", "a kernel packs into a buffer on the device, which MPI is given",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = any_space()})
        .method<PackByKernel<PackedBuffers>>(
            "kernel_pinned", "a kernel packs straight into pinned memory",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = staging()})
        .method<PackAndStage>(
            "kernel_staged", "a kernel packs on the device; copies to pinned memory, in slices",
            {.idiom = by_kernel, .with_key = "memory", .setup = true, .needs = staging()});

}  // namespace
}  // namespace mpibench::experiments
