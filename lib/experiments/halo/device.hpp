#pragma once

#include "experiments/common/slices.hpp"
#include "experiments/halo/grid.hpp"

namespace mpibench::experiments {

/// Sends each face as soon as it is copied out, and copies each arrival in while the rest travel.
struct StagedFaces {
  explicit StagedFaces(Grid& grid) : StagedFaces(grid, grid.packed_out, grid.packed_in) {}
  StagedFaces(Grid& grid, Array sent, Array received) : d(grid), out(sent), in(received) {
    for (const Face& f : d.sends) {
      borders.push_back(slice_of(d.cells(), d.layout_of(f.box)));
      fetched.emplace_back(down);
    }
    for (const Face& f : d.receives) ghosts.push_back(slice_of(d.cells(), d.layout_of(f.box)));
  }

  void run() {
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.receives[i];
      MPI_Irecv(in.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm, &requests[i]);
      borders[i].array = ghosts[i].array = d.cells();  // with work, the grids take turns
      borders[i].gather(down, out.data() + d.sends[i].offset);
      fetched[i].record();
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = d.sends[i];
      fetched[i].synchronize();
      MPI_Isend(out.data() + f.offset, f.count, d.element.type, f.rank, f.tag, d.comm,
                &requests[faces + i]);
    }
    for (int left = faces, i = 0; left > 0; --left) {
      MPI_Waitany(faces, requests.data(), &i, MPI_STATUS_IGNORE);
      ghosts[i].scatter(up, in.data() + d.receives[i].offset);
    }
    MPI_Waitall(faces, requests.data() + faces, MPI_STATUSES_IGNORE);
    up.synchronize();
  }

  Grid& d;
  Array out, in;
  int faces = static_cast<int>(d.sends.size());
  device::Stream down{d.memory.space()}, up{d.memory.space()};
  std::vector<Slice> borders, ghosts;
  std::vector<device::Event> fetched;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(2 * d.sends.size());
};

struct FacesOnDevice : StagedFaces {
  using Buffers = DeviceBuffers;

  explicit FacesOnDevice(Grid& grid)
      : StagedFaces(grid, buffers<Buffers>(grid).out, buffers<Buffers>(grid).in) {
    for (const Slice& border : borders) try_on_device(down, border, out.data());
  }
};

}  // namespace mpibench::experiments
