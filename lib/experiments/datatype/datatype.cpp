#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "experiments/common/kit.hpp"
#include "experiments/common/pack_buffer.hpp"
#include "experiments/common/placed.hpp"
#include "experiments/datatype/ends.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"
#include "layout/parse.hpp"

namespace mpibench::experiments {
namespace {

using layout::make_datatype;

struct Exchange : Layouts {
  explicit Exchange(const Context& context)
      : Layouts(context),
        ends(read_ends(context.parameters, context.size)),

        chunk(context.parameters.at("chunk").size()),
        source(memory, ends.sent.true_bounds()),
        destination(memory, ends.received.true_bounds()),
        packed_out(memory.add_scratch(staging_bytes(context))),
        packed_in(memory.add_scratch(packed_out.size())),
        gathered(rank, peer, {source, std::bind_front(layout::walk, ends.sent)},
                 {destination, std::bind_front(layout::walk, ends.received)}) {
    profile.bytes = bytes = ends.sent.size();
    out = source.origin();
    in = destination.origin();
    parcels.sends(packed_out, {rank});
    parcels.receives(packed_in, {peer});
    memory.expect(LayoutPayload::window_for(bytes));
    const bool packs = context.runs_any({"manual", "manual_tuned", "pipelined", "per_block"});
    for (const layout::Layout& end : {ends.sent, ends.received})
      memory.expect(planning_bytes(end, packs));
  }

  int64_t staging_bytes(const Context& context) const {
    if (context.runs_any({"mpi_pack", "manual", "manual_tuned", "contiguous"}))
      return ends.sent.size();
    return context.runs_any({"pipelined"}) ? std::min(2 * chunk, ends.sent.size()) : 0;
  }

  /// For the index lists of the packers and of the library's datatypes.
  static int64_t planning_bytes(const layout::Layout& end, bool packs) {
    constexpr int64_t per_entry = 128;
    const layout::Pattern pattern = layout::normalise(end);
    const bool listed = packs && layout::PlainPacker::needs_block_list(end);
    return checked_multiply(listed ? pattern.runs : layout::entries(pattern), per_entry);
  }

  Payload& payload() override { return gathered; }
  const layout::Layout& at(End end) const { return end == End::sender ? ends.sent : ends.received; }
  mpi::Datatype datatype(End end) const override { return make_datatype(at(end)); }
  std::vector<Block> blocks(End end) const override { return block_list(normalise(at(end))); }

  Ends ends;
  int64_t chunk;
  Placed source, destination;
  Array packed_out, packed_in;
  LayoutPayload gathered;
};

struct Datatype {
  Exchange& d;
  mpi::Datatype sent = make_datatype(d.ends.sent);
  mpi::Datatype received = make_datatype(d.ends.received);

  void send() const { MPI_Send(d.out.data(), 1, sent, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.in.data(), 1, received, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
};

struct DatatypeFresh {
  explicit DatatypeFresh(Exchange& exchange) : d(exchange) {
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

  Exchange& d;
};

struct MpiPack {
  Exchange& d;
  mpi::Datatype sent = layout::make_datatype_to_pack(d.ends.sent);
  mpi::Datatype received = layout::make_datatype_to_pack(d.ends.received);
  int capacity = std::max(room_for(sent), room_for(received));
  PackBuffer out{d.packed_out, capacity}, in{d.packed_in, capacity};

  int room_for(MPI_Datatype type) const {
    int bytes = mpi::to_count(d.bytes);  // skips what an int can't hold
    MPI_Pack_size(1, type, d.comm, &bytes);
    return bytes;
  }
  void send() {
    int position = 0;
    MPI_Pack(d.out.data(), 1, sent, out.data(), capacity, &position, d.comm);
    MPI_Send(out.data(), position, MPI_PACKED, d.peer, tag, d.comm);
  }
  void receive() {
    MPI_Recv(in.data(), capacity, MPI_PACKED, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    int position = 0;
    MPI_Unpack(in.data(), capacity, &position, d.in.data(), 1, received, d.comm);
  }
};

template <class Packer>
struct ByHand {
  Exchange& d;
  mpi::Bytes all{d.bytes};
  Packer sent{d.ends.sent};
  Packer received{d.ends.received};

  void send() const {
    sent.pack(d.out.data(), d.packed_out.data());
    MPI_Send(d.packed_out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(d.packed_in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    received.unpack(d.packed_in.data(), d.in.data());
  }
};

std::string block_list_note(const ByHand<layout::PlainPacker>& method) {
  const bool listed = method.sent.uses_block_list() || method.received.uses_block_list();
  return listed ? "fits no plain loop, so it copies from a block list" : "";
}

/// Two chunks take turns: while one is in flight, the other is packed or unpacked.
struct Pipelined {
  Exchange& d;
  int chunk = mpi::to_count(std::min(d.chunk, d.bytes));
  int64_t chunks = d.bytes == 0 ? 1 : (d.bytes - 1) / chunk + 1;
  layout::TunedPacker sent{d.ends.sent};
  layout::TunedPacker received{d.ends.received};

  int length(int64_t i) const {
    return static_cast<int>(std::min<int64_t>(chunk, d.bytes - i * chunk));
  }
  std::byte* slot(Array packed, int64_t i) const { return packed.data() + i % 2 * chunk; }

  void send() const {
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int64_t i = 0; i < chunks; ++i) {
      if (i >= 2) MPI_Wait(&requests[i % 2], MPI_STATUS_IGNORE);
      sent.pack(d.out.data(), slot(d.packed_out, i), i * chunk, i * chunk + length(i));
      MPI_Isend(slot(d.packed_out, i), length(i), MPI_BYTE, d.peer, tag, d.comm, &requests[i % 2]);
    }
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  void receive() const {
    std::array<MPI_Request, 2> requests{};
    const auto post = [&](int64_t i) {
      MPI_Irecv(slot(d.packed_in, i), length(i), MPI_BYTE, d.peer, tag, d.comm, &requests[i % 2]);
    };
    post(0);
    for (int64_t i = 0; i < chunks; ++i) {
      if (i + 1 < chunks) post(i + 1);
      MPI_Wait(&requests[i % 2], MPI_STATUS_IGNORE);
      received.unpack(slot(d.packed_in, i), d.in.data(), i * chunk, i * chunk + length(i));
    }
  }
};

/// Bytes that lie side by side at both ends.
struct Piece {
  int64_t from;
  int64_t to;
  int bytes;
};

std::vector<Piece> common_pieces(const Ends& ends) {
  constexpr int64_t most_messages = 16384;
  const layout::Pattern sent = layout::normalise(ends.sent);
  const layout::Pattern received = layout::normalise(ends.received);
  if (std::max(sent.runs, received.runs) > most_messages) {
    throw Skip(fmt::format("would send more than {} messages", most_messages));
  }
  if (sent.size == 0) return {Piece{}};  // a round trip still takes a message
  std::vector<Block> targets = layout::block_list(received);
  auto target = targets.begin();
  std::vector<Piece> pieces;
  for (Block source : layout::block_list(sent)) {
    while (source.bytes > 0) {
      const int64_t bytes = std::min({source.bytes, target->bytes, int64_t{1} << 30});
      pieces.push_back({source.offset, target->offset, static_cast<int>(bytes)});
      source = {source.offset + bytes, source.bytes - bytes};
      *target = {target->offset + bytes, target->bytes - bytes};
      if (target->bytes == 0) ++target;
    }
  }
  return pieces;
}

/// In windows, since a library's cost per message grows with the number that are pending.
struct PerBlock {
  static constexpr int window = 64;

  Exchange& d;
  std::vector<Piece> pieces = common_pieces(d.ends);
  std::array<MPI_Request, window> requests{};

  void send() {
    int pending = 0;
    for (const Piece& p : pieces) {
      MPI_Isend(d.out.data() + p.from, p.bytes, MPI_BYTE, d.peer, tag, d.comm, &requests[pending]);
      if (++pending == window || &p == &pieces.back()) {
        MPI_Waitall(std::exchange(pending, 0), requests.data(), MPI_STATUSES_IGNORE);
      }
    }
  }
  void receive() {
    int pending = 0;
    for (const Piece& p : pieces) {
      MPI_Irecv(d.in.data() + p.to, p.bytes, MPI_BYTE, d.peer, tag, d.comm, &requests[pending]);
      if (++pending == window || &p == &pieces.back()) {
        MPI_Waitall(std::exchange(pending, 0), requests.data(), MPI_STATUSES_IGNORE);
      }
    }
  }
};

struct Contiguous {
  Exchange& d;
  mpi::Bytes all{d.bytes};

  void send() const { MPI_Send(d.packed_out.data(), all.count, all.type, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.packed_in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
  }
  Payload& payload() const { return d.parcels; }
};

Value chunk_size(const Value& value) {
  return value.with(value.with(value.size()).integer(1, int64_t{1} << 30));
}

const auto declared =
    Declare<Exchange>(
        {.name = "datatype",
         .question = "Is a derived datatype faster than packing the data?",
         .parameters = {{"layout", "{kind=vector,block=3,stride=8,of=f64}",
                         "where the elements lie; with sizes, leave the outermost count out",
                         layout::canonical},
                        {"receive_layout", "",
                         "another layout for the receiver, with the same elements",
                         layout::canonical},
                        {"chunk", "64KiB", "how much `pipelined` packs at a time", chunk_size},
                        placement_parameter()},
         .sizes = "{from=96, to=6MiB, factor=4}",
         .sized_by = complete_layout})
        .method<Datatype>("datatype", "MPI_Send with a derived datatype that is kept",
                          {.setup = true})
        .method<DatatypeFresh>("datatype_fresh", "the same; created, committed and freed each time")
        .method<MpiPack>("mpi_pack", "MPI_Pack with the datatype; one contiguous message",
                         {.setup = true})
        .method<ByHand<layout::PlainPacker>>("manual",
                                             "pack with the plain loop that a user writes",
                                             {.setup = true, .note = block_list_note})
        .method<ByHand<layout::TunedPacker>>(
            "manual_tuned", "pack with vector kernels for this CPU", {.setup = true})
        .method<Pipelined>("pipelined",
                           "the same kernels; pack a chunk while the last is in flight",
                           {.setup = true})
        .method<PerBlock>("per_block", "one MPI_Isend for each contiguous block", {.setup = true})
        .method<Contiguous>("contiguous", "as many bytes, lying side by side",
                            {.role = Role::reference, .payload = &Contiguous::payload});

}  // namespace
}  // namespace mpibench::experiments
