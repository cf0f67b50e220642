#pragma once

#include "experiments/datatype/workload.hpp"
#include "layout/pack/tuned.hpp"

namespace mpibench::experiments {

/// Copies all that the layout spans to the host, so it takes any layout. The receiver fetches its
/// span too, so that copying it back leaves the gaps as they were.
struct StagedSpan {
  struct Buffers : PackerBuffers {
    explicit Buffers(LayoutData& d) : PackerBuffers(d) {
      if (!device::is_on_device(d.memory.space())) return;
      spans = {d.memory.add_scratch(d.source.array().size()),
               d.memory.add_scratch(d.destination.array().size())};
    }
    std::array<Array, 2> spans;
  };

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  bool on_host = !device::is_on_device(d.memory.space());
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  layout::TunedPacker sent{d.ends.sent}, received{d.ends.received};
  layout::Bounds from = d.ends.sent.true_bounds(), to = d.ends.received.true_bounds();
  mpi::Bytes all{d.bytes};
  /// The base addresses of the two arrays on the host, from which the layouts' offsets count.
  std::byte* source() const {
    return on_host ? d.out.data() : packed.spans[0].data() - d.source.first();
  }
  std::byte* destination() const {
    return on_host ? d.in.data() : packed.spans[1].data() - d.destination.first();
  }

  void pack() const {
    if (!on_host) down.copy(source() + from.lower, d.out.data() + from.lower, from.span());
    down.synchronize();
    sent.pack(source(), packed.out.data());
  }
  void fetch_gaps() const {
    if (!on_host && to.span() > d.bytes)
      up.copy(destination() + to.lower, d.in.data() + to.lower, to.span());
  }
  void unpack() const {
    up.synchronize();
    received.unpack(packed.in.data(), destination());
    if (!on_host) up.copy(d.in.data() + to.lower, destination() + to.lower, to.span());
    up.synchronize();
  }

  void send() const {
    pack();
    MPI_Send(packed.out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    fetch_gaps();
    MPI_Recv(packed.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() const {
    pack();
    fetch_gaps();
    MPI_Sendrecv(packed.out.data(), all.count, all.type, d.peer, tag, packed.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

struct Copy2d {
  using Buffers = Slots;

  LayoutData& d;
  const Slots& slots = buffers<Slots>(d);
  Pipeline pipeline{d, slots};
  std::vector<Slice> out = slices_of(d.out, d.ends.sent, slots.bytes),
                     in = slices_of(d.in, d.ends.received, slots.bytes);

  void send() { pipeline.move(out, {}); }
  void receive() { pipeline.move({}, in); }
  void exchange() { pipeline.move(out, in); }
};

struct Copy2dDevice {
  using Buffers = DeviceBuffers;

  LayoutData& d;
  Buffers near = buffers<Buffers>(d);
  device::Stream stream{d.memory.space()};
  Slice out = slice_of(d.out, d.ends.sent), in = slice_of(d.in, d.ends.received);

  explicit Copy2dDevice(LayoutData& data) : d(data) {
    for (const Slice* end : {&out, &in}) try_on_device(stream, *end, near.out.data());
  }

  std::byte* packed() const {
    out.gather(stream, near.out.data());
    stream.synchronize();
    return near.out.data();
  }
  void unpack() const {
    in.scatter(stream, near.in.data());
    stream.synchronize();
  }

  void send() const { MPI_Send(packed(), out.bytes, MPI_BYTE, d.peer, tag, d.comm); }
  void receive() const {
    MPI_Recv(near.in.data(), in.bytes, MPI_BYTE, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() const {
    MPI_Sendrecv(packed(), out.bytes, MPI_BYTE, d.peer, tag, near.in.data(), in.bytes, MPI_BYTE,
                 d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

}  // namespace mpibench::experiments
