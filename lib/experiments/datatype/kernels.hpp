#pragma once

#include "experiments/datatype/workload.hpp"
#include "layout/pack/device.hpp"

namespace mpibench::experiments {

/// Counts the memory in which the kernels' lists are made.
struct KernelLists {
  explicit KernelLists(LayoutData& d) {
    for (const layout::Layout& end : {d.ends.sent, d.ends.received})
      d.memory.expect(layout::DevicePacker::bytes_to_plan(end));
  }
};

inline layout::DevicePacker kernel_for(const LayoutData& d, const layout::Layout& end) {
  if (!d.has_device) throw Skip("needs memory = \"device\" or \"managed\" at one end at least");
  return {end, d.memory.space()};
}

/// A kernel packs straight into the buffer that MPI is given, on the device or pinned.
template <class Room>
struct PackByKernel {
  struct Buffers : Room {
    explicit Buffers(LayoutData& d) : Room(buffers<Room>(d)) { buffers<KernelLists>(d); }
  };

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  mpi::Bytes all{d.bytes};
  device::Stream stream{d.memory.space()};
  layout::DevicePacker sent = kernel_for(d, d.ends.sent), received = kernel_for(d, d.ends.received);

  void pack() const {
    sent.pack(stream, d.out.data(), packed.out.data());
    stream.synchronize();
  }
  void unpack() const {
    received.unpack(stream, packed.in.data(), d.in.data());
    stream.synchronize();
  }

  void send() const {
    pack();
    MPI_Send(packed.out.data(), all.count, all.type, d.peer, tag, d.comm);
  }
  void receive() const {
    MPI_Recv(packed.in.data(), all.count, all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
  void exchange() const {
    pack();
    MPI_Sendrecv(packed.out.data(), all.count, all.type, d.peer, tag, packed.in.data(), all.count,
                 all.type, d.peer, tag, d.comm, MPI_STATUS_IGNORE);
    unpack();
  }
};

/// A kernel packs on the device, and the message goes through pinned memory in slices. Each kernel
/// shares a stream with the copies next to it, so the host need not wait between them.
struct PackAndStage {
  struct Buffers : DeviceBuffers {
    explicit Buffers(LayoutData& d) : DeviceBuffers(buffers<DeviceBuffers>(d)) {
      buffers<Slots>(d);
      buffers<KernelLists>(d);
    }
  };

  LayoutData& d;
  Buffers packed = buffers<Buffers>(d);
  Pipeline pipeline{d, buffers<Slots>(d)};
  std::vector<Slice> out = slices_of({packed.out}), in = slices_of({packed.in});
  layout::DevicePacker sent = kernel_for(d, d.ends.sent), received = kernel_for(d, d.ends.received);

  void unpack() const {
    received.unpack(pipeline.up, packed.in.data(), d.in.data());
    pipeline.up.synchronize();
  }

  void send() {
    sent.pack(pipeline.down, d.out.data(), packed.out.data());
    pipeline.pass_on(out, {});
  }
  void receive() {
    pipeline.pass_on({}, in);
    unpack();
  }
  void exchange() {
    sent.pack(pipeline.down, d.out.data(), packed.out.data());
    pipeline.pass_on(out, in);
    unpack();
  }
};

}  // namespace mpibench::experiments
