#pragma once

#include <algorithm>
#include <vector>

#include "experiments/common/window.hpp"
#include "experiments/halo/messages.hpp"

namespace mpibench::experiments {

/// Packed faces go into the neighbours' windows. Only neighbours synchronise.
struct Put : PackedFaces<> {
  struct Buffers {
    explicit Buffers(Grid& grid) { grid.memory.expect(grid.profile.bytes); }  // the window
  };

  explicit Put(Grid& grid) : PackedFaces(grid) {
    std::vector<int> ranks;
    for (const Face& face : sends) ranks.push_back(face.rank);
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    mpi::Group all;
    MPI_Comm_group(d.comm, all.out());
    MPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), neighbours.out());
  }

  void run() const {
    MPI_Win_post(neighbours, 0, window);
    MPI_Win_start(neighbours, 0, window);
    for (int i = 0; i < faces; ++i) {
      const Face& f = sends[i];
      pack(i);
      MPI_Put(out(i), f.count, type, f.rank, f.offset, f.count, type, window);
    }
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    for (int i = 0; i < faces; ++i) unpackers[i].unpack(exposed + receives[i].offset, d.grid());
  }

  std::byte* exposed = nullptr;
  mpi::Window window = allocate_window(d.comm, d.profile.bytes, &exposed);
  mpi::Group neighbours;
};

/// Faces are packed into shared memory, and an empty message tells a neighbour on the node to
/// unpack them from there. To other nodes the message carries the face. Two buffers alternate: once
/// a neighbour has sent its next message, it has finished reading the older one.
struct SharedWindow : PackedFaces<> {
  struct Buffers {
    explicit Buffers(Grid& grid) { grid.memory.expect(2 * grid.profile.bytes); }  // the window
  };

  explicit SharedWindow(Grid& grid) : PackedFaces(grid) {
    MPI_Comm_split_type(d.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out());
    window = allocate_window(node, 2 * room, &own, true);
    for (const Face& face : sends) to_shared.push_back(shared_memory_of(window, d.comm, face.rank));
    for (const Face& face : receives)
      from_shared.push_back(shared_memory_of(window, d.comm, face.rank));
  }

  void begin() const { MPI_Win_lock_all(MPI_MODE_NOCHECK, window); }
  void end() const { MPI_Win_unlock_all(window); }

  void run() {
    turn = room - turn;
    for (int i = 0; i < faces; ++i) {
      const Face& f = receives[i];
      MPI_Irecv(in(i), from_shared[i] ? 0 : f.count, type, f.rank, f.tag, d.comm, &requests[i]);
    }
    for (int i = 0; i < faces; ++i) {
      const Face& f = sends[i];
      packers[i].pack(d.grid(), own + turn + f.offset);
      MPI_Win_sync(window);
      MPI_Isend(own + turn + f.offset, to_shared[i] ? 0 : f.count, type, f.rank, f.tag, d.comm,
                &requests[faces + i]);
    }
    MPI_Waitall(2 * faces, requests.data(), MPI_STATUSES_IGNORE);
    MPI_Win_sync(window);
    for (int i = 0; i < faces; ++i) {
      unpackers[i].unpack(from_shared[i] ? from_shared[i] + turn + receives[i].offset : in(i),
                          d.grid());
    }
  }

  int64_t room = round_up(d.profile.bytes, 64), turn = 0;
  mpi::Comm node;
  mpi::Window window;
  std::byte* own = nullptr;
  std::vector<const std::byte*> to_shared, from_shared;
};

}  // namespace mpibench::experiments
