#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "experiments/halo/grid.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"

namespace mpibench::experiments {

using layout::PlainPacker;

template <class Packer>
std::vector<Packer> packers_for(const Grid& d, const std::vector<Face>& faces) {
  std::vector<Packer> packers;
  packers.reserve(faces.size());
  for (const Face& face : faces) packers.emplace_back(d.layout_of(face.box));
  return packers;
}

/// The faces that one exchange sends and receives, packed.
template <class Packer = PlainPacker>
struct PackedFaces {
  explicit PackedFaces(Grid& grid) : PackedFaces(grid, grid.sends, grid.receives) {}
  PackedFaces(Grid& grid, std::vector<Face> out, std::vector<Face> in)
      : d(grid), sends(std::move(out)), receives(std::move(in)) {}

  std::byte* out(int i) const { return d.packed_out.data() + sends[i].offset; }
  std::byte* in(int i) const { return d.packed_in.data() + receives[i].offset; }
  void pack(int i) const { packers[i].pack(d.grid(), out(i)); }
  void unpack(int i) const { unpackers[i].unpack(in(i), d.grid()); }

  Grid& d;
  std::vector<Face> sends, receives;
  /// The number of faces that this rank sends, which is also the number that it receives.
  int faces = static_cast<int>(sends.size());
  MPI_Datatype type = d.element.type;
  std::vector<Packer> packers = packers_for<Packer>(d, sends),
                      unpackers = packers_for<Packer>(d, receives);
  /// The receives, then the sends.
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * sends.size());
};

template <class Packer = PlainPacker>
struct PackIsend : PackedFaces<Packer> {
  using Base = PackedFaces<Packer>;
  using Base::Base, Base::d, Base::faces, Base::receives, Base::requests, Base::sends, Base::type;

  void post() {
    for (int i = 0; i < faces; ++i) {
      const Face& f = receives[i];
      MPI_Irecv(Base::in(i), f.count, type, f.rank, f.tag, d.comm, &requests[i]);
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = sends[i];
      Base::pack(i);
      MPI_Isend(Base::out(i), f.count, type, f.rank, f.tag, d.comm, &requests[faces + i]);
    }
  }
  void complete() {
    MPI_Waitall(2 * faces, requests.data(), MPI_STATUSES_IGNORE);
    for (int i = 0; i < faces; ++i) Base::unpack(i);
  }
  void run() {
    post();
    complete();
  }
};

struct Tuned : PackIsend<layout::TunedPacker> {
  explicit Tuned(Grid& grid) : PackIsend(grid) {
    for (int i = 0; i < faces; ++i) {
      packers[i].tune(d.grid(), out(i), d.bytes_of(sends[i]));
      unpackers[i].tune(d.grid(), in(i), d.bytes_of(receives[i]));
    }
  }
};

struct PackWaitany : PackIsend<> {
  using PackIsend::PackIsend;

  void run() {
    post();
    for (int left = faces; left > 0; --left) {
      int arrived = 0;
      MPI_Waitany(faces, requests.data(), &arrived, MPI_STATUS_IGNORE);
      unpack(arrived);
    }
    MPI_Waitall(faces, &requests[faces], MPI_STATUSES_IGNORE);
  }
};

struct Subarrays {
  explicit Subarrays(Grid& grid) : d(grid) {
    for (const Face& f : d.sends) sent.push_back(layout::make_datatype(d.layout_of(f.box)));
    for (const Face& f : d.receives) received.push_back(layout::make_datatype(d.layout_of(f.box)));
  }

  void run() {
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.receives[i];
      MPI_Irecv(d.grid(), 1, received[i], f.rank, f.tag, d.comm, &requests[i]);
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.sends[i];
      MPI_Isend(d.grid(), 1, sent[i], f.rank, f.tag, d.comm, &requests[faces + i]);
    }
    MPI_Waitall(2 * faces, requests.data(), MPI_STATUSES_IGNORE);
  }

  Grid& d;
  int faces = static_cast<int>(d.sends.size());
  std::vector<mpi::Datatype> sent, received;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * d.sends.size());
};

struct PersistentFaces : PackedFaces<> {
  explicit PersistentFaces(Grid& grid) : PackedFaces(grid) {
    for (int i = 0; const Face& f : receives) {
      MPI_Recv_init(in(i++), f.count, type, f.rank, f.tag, d.comm, owners.emplace_back().out());
    }
    for (int i = 0; const Face& f : sends) {
      MPI_Send_init(out(i++), f.count, type, f.rank, f.tag, d.comm, owners.emplace_back().out());
    }
    requests.assign(owners.begin(), owners.end());
  }

  void run() {
    MPI_Startall(faces, requests.data());
    for (int i = 0; i < faces; ++i) {
      pack(i);
      MPI_Start(&requests[faces + i]);
    }
    MPI_Waitall(2 * faces, requests.data(), MPI_STATUSES_IGNORE);
    for (int i = 0; i < faces; ++i) unpack(i);
  }

  std::vector<mpi::PersistentRequest> owners;
};

/// One dimension after the other. Where the stencil needs edges and corners, each face takes along
/// the ghost cells that the phases before it have filled.
struct Phases {
  explicit Phases(Grid& grid) : d(grid) {
    for (int axis = 3 - d.geometry.dimensions; axis < 3; ++axis) {
      phases.emplace_back(d, faces_of(d.sends, axis), faces_of(d.receives, axis));
    }
  }

  void run() {
    for (PackIsend<>& phase : phases) phase.run();
  }

  std::vector<Face> faces_of(const std::vector<Face>& all, int axis) const {
    std::vector<Face> faces;
    int64_t offset = 0;
    for (Face face : all) {
      const Triple& direction = d.geometry.directions[face.tag];
      if (direction[axis] == 0 || std::ranges::count(direction, 0) < 2) continue;
      for (int earlier = 0; earlier < axis && d.geometry.has_corners; ++earlier)
        widen(face.box, earlier);
      face.count = static_cast<int>(cells_in(face.box) * d.variables);
      face.offset = std::exchange(offset, offset + d.bytes_of(face));
      faces.push_back(face);
    }
    return faces;
  }

  void widen(Box& box, int axis) const {
    for (const int side : {-1, 1}) {
      Triple direction{};
      direction[axis] = side;
      if (!d.processes.neighbour(direction)) continue;
      box.count[axis] += d.geometry.ghost[axis];
      if (side < 0) box.start[axis] = 0;
    }
  }

  Grid& d;
  std::vector<PackIsend<>> phases;
};

struct Overlap : PackIsend<> {
  explicit Overlap(Grid& grid) : PackIsend(grid) { d.require_work(); }

  void step() {
    post();
    d.sweep(d.core);
    complete();
    for (const Box& box : d.rim) d.sweep(box);
  }
};

/// Polls during the sweep, since most libraries advance a long message only within an MPI call.
struct OverlapPolling : Overlap {
  using Overlap::Overlap;

  void step() {
    constexpr int64_t slabs = 16;
    const int axis = 3 - d.geometry.dimensions;
    const auto edge = [&](int64_t i) { return static_cast<int>(d.core.count[axis] * i / slabs); };
    post();
    for (int i = 0, done = 0; i < slabs; ++i) {
      Box slab = d.core;
      slab.start[axis] += edge(i);
      slab.count[axis] = edge(i + 1) - edge(i);
      d.sweep(slab);
      if (done == 0) MPI_Testall(2 * faces, requests.data(), &done, MPI_STATUSES_IGNORE);
    }
    complete();
    for (const Box& box : d.rim) d.sweep(box);
  }
};

}  // namespace mpibench::experiments
