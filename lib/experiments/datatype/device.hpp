#pragma once

#include "experiments/datatype/exchange.hpp"
#include "layout/pack/tuned.hpp"

namespace mpibench::experiments {

/// For any layout. The receiver fetches what its layout spans too, to put the gaps back as they
/// were.
struct StagedSpan {
  Exchange& d;
  bool on_host = !device::is_on_device(d.memory.space());
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  layout::TunedPacker sent{d.ends.sent}, received{d.ends.received};
  layout::Bounds from = d.ends.sent.true_bounds(), to = d.ends.received.true_bounds();
  mpi::Bytes all{d.bytes};
  /// The host's copies of the two arrays, as offsets count from them.
  std::byte* source() const {
    return on_host ? d.out.data() : d.spans[0].data() - d.source.first();
  }
  std::byte* destination() const {
    return on_host ? d.in.data() : d.spans[1].data() - d.destination.first();
  }

  void pack() const {
    if (!on_host) down.copy(source() + from.lower, d.out.data() + from.lower, from.span());
    down.synchronize();
    sent.pack(source(), d.packed_out.data());
  }
  void fetch_gaps() const {
    if (!on_host && to.span() > d.bytes)
      up.copy(destination() + to.lower, d.in.data() + to.lower, to.span());
  }
  void unpack() const {
    up.synchronize();
    received.unpack(d.packed_in.data(), destination());
    if (!on_host) up.copy(d.in.data() + to.lower, destination() + to.lower, to.span());
    up.synchronize();
  }

  void send() const {
    pack();
    MPI_Send(d.packed_out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    fetch_gaps();
    MPI_Recv(d.packed_in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() const {
    pack();
    fetch_gaps();
    MPI_Sendrecv(d.packed_out.data(), all.count, all.type, d.peer, tag, d.packed_in.data(),
                 all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

struct Copy2d {
  Exchange& d;
  Pipeline pipeline{d, d.slots};
  std::vector<Slice> out = slices_of(d.out, d.ends.sent, d.slots.bytes),
                     in = slices_of(d.in, d.ends.received, d.slots.bytes);

  void send() { pipeline.move(out, {}); }
  void receive() { pipeline.move({}, in); }
  void exchange() { pipeline.move(out, in); }
};

struct Copy2dDevice {
  Exchange& d;
  device::Stream stream{d.memory.space()};
  Slice out = slice_of(d.out, d.ends.sent), in = slice_of(d.in, d.ends.received);

  explicit Copy2dDevice(Exchange& exchange) : d(exchange) {
    for (const Slice* end : {&out, &in}) try_on_device(stream, *end, d.near[0].data());
  }

  std::byte* packed() const {
    out.gather(stream, d.near[0].data());
    stream.synchronize();
    return d.near[0].data();
  }
  void unpack() const {
    in.scatter(stream, d.near[1].data());
    stream.synchronize();
  }

  void send() const { MPI_Send(packed(), out.bytes, MPI_BYTE, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(d.near[1].data(), in.bytes, MPI_BYTE, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() const {
    MPI_Sendrecv(packed(), out.bytes, MPI_BYTE, d.peer, tag, d.near[1].data(), in.bytes, MPI_BYTE,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

}  // namespace mpibench::experiments
