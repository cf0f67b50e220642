#pragma once

#include <span>

#include "experiments/common/route.hpp"
#include "experiments/halo/grid.hpp"

namespace mpibench::experiments {

inline device::CopyKernel kernel_for(const Grid& d, std::span<const Face> faces) {
  std::vector<device::Nest> nests;
  for (const Face& face : faces) nests.push_back(d.nest_of(face.box, face.offset));
  return device::CopyKernel(nests);
}

/// The bytes of a packed buffer from the first of these faces to the last.
inline Block stretch_of(const Grid& d, const std::vector<Face>& faces) {
  if (faces.empty()) return {0, 0};
  const int64_t first = faces.front().offset;
  return {first, faces.back().offset + d.bytes_of(faces.back()) - first};
}

/// One launch packs all faces, and one unpacks them.
template <class ForKernels, class ForMpi>
struct KernelFaces {
  using Buffers = Route<ForKernels, ForMpi>;

  Grid& d;
  Buffers route = buffers<Buffers>(d);
  device::Stream stream{d.memory.space(), device::Stream::Priority::urgent};
  device::CopyKernel borders = kernel_for(d, d.sends), ghosts = kernel_for(d, d.receives);
  int faces = static_cast<int>(d.sends.size());
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * d.sends.size());

  void pack() const {
    borders.pack(stream, d.grid(), route.for_kernels.out.data());
    route.copy_out(stream, stretch_of(d, d.sends));
  }
  void exchange_and_unpack() {
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.receives[i];
      MPI_Irecv(route.for_mpi.in.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm,
                &requests[i]);
    }
    stream.synchronize();
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.sends[i];
      MPI_Isend(route.for_mpi.out.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm,
                &requests[faces + i]);
    }
    MPI_Waitall(2 * faces, requests.data(), MPI_STATUSES_IGNORE);
    route.copy_in(stream, stretch_of(d, d.receives));
    ghosts.unpack(stream, route.for_kernels.in.data(), d.grid());
  }
  void step() {
    pack();
    exchange_and_unpack();
    d.sweep_in(stream, {&d.interior, 1});
    stream.synchronize();
  }
};

/// The inner cells are swept in a stream of their own, which gives way to that of the faces.
template <class Room>
struct KernelOverlap : KernelFaces<Room, Room> {
  using Base = KernelFaces<Room, Room>;
  using Base::d, Base::stream;

  explicit KernelOverlap(Grid& grid) : Base{grid} { d.require_work(); }

  void step() {
    Base::pack();
    d.sweep_in(inner, {&d.core, 1});
    Base::exchange_and_unpack();
    d.sweep_in(stream, d.rim);
    stream.synchronize();
    inner.synchronize();
  }

  device::Stream inner{d.memory.space()};
};

/// A launch for each face, which leaves as soon as it is packed, and is unpacked as it comes.
struct KernelForEachFace {
  using Buffers = DeviceBuffers;

  explicit KernelForEachFace(Grid& grid) : d(grid) {
    for (int i = 0; i < faces; ++i) {
      borders.push_back(kernel_for(d, {&d.sends[i], 1}));
      ghosts.push_back(kernel_for(d, {&d.receives[i], 1}));
      ready.emplace_back(stream);
    }
  }

  void step() {
    for (int i = 0; i < faces; ++i) {
      borders[i].pack(stream, d.grid(), packed.out.data());
      ready[i].record();
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.receives[i];
      MPI_Irecv(packed.in.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm,
                &requests[i]);
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.sends[i];
      ready[i].synchronize();
      MPI_Isend(packed.out.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm,
                &requests[faces + i]);
    }
    for (int left = faces, i = 0; left > 0; --left) {
      MPI_Waitany(faces, requests.data(), &i, MPI_STATUS_IGNORE);
      ghosts[i].unpack(stream, packed.in.data(), d.grid());
    }
    d.sweep_in(stream, {&d.interior, 1});
    MPI_Waitall(faces, requests.data() + faces, MPI_STATUSES_IGNORE);
    stream.synchronize();
  }

  Grid& d;
  Buffers packed = buffers<Buffers>(d);
  int faces = static_cast<int>(d.sends.size());
  device::Stream stream{d.memory.space()};
  std::vector<device::CopyKernel> borders, ghosts;
  std::vector<device::Event> ready;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * d.sends.size());
};

}  // namespace mpibench::experiments
