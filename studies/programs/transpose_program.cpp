// A program that has some rows of a matrix of doubles on each rank, and needs some columns in each
// step. With REORDER 1 it stores them column by column. Both sides must be multiples of 8 times
// the number of ranks.
//
//   mpirun -np 2 transpose_program ROWS COLUMNS REORDER

#include <cstdlib>
#include <string>

#include "steps.hpp"

namespace {

using steps::world;

struct Slabs : steps::Ranks {
  static constexpr bool times_reading = false;
  int rows, columns;
  bool reorder;
  int height = rows / ranks, width = columns / ranks, block = height * width;
  std::span<double> a = allocate(), b = allocate(), sent = allocate(), received = allocate();
  std::vector<MPI_Request> sends = std::vector(ranks, MPI_REQUEST_NULL), receives = sends;

  /// Aligned, as an FFT's arrays are, so that a row of a tile is one cache line.
  std::span<double> allocate() const {
    const size_t n = static_cast<size_t>(block) * ranks;
    return {static_cast<double*>(std::aligned_alloc(64, 8 * n)), n};
  }
  void write(std::span<double> out, int step) const {
    for (int i = 0; i < block * ranks; ++i) out[i] = rank * block * ranks + i + step;
  }
  bool is_right(std::span<double> in, int step) const {
    for (int i = 0; i < rows * width; ++i) {
      const int row = reorder ? i % rows : i / width, column = reorder ? i / rows : i % width;
      if (in[i] != row * columns + rank * width + column + step) return false;
    }
    return true;
  }

  double* pack(int peer, double* to) const {
    for (int i = 0; i < height; ++i)
      std::copy_n(&a[i * columns + peer * width], width, to + i * width);
    return to;
  }
  /// Puts a block of a peer's rows, which lie `pitch` apart, in its place.
  void place(int peer, const double* from, int pitch) {
    if (!reorder) {
      for (int i = 0; i < height; ++i)
        std::copy_n(from + i * pitch, width, &b[peer * block + i * width]);
      return;
    }
    constexpr int tile = 8;
    for (int i0 = 0; i0 < height; i0 += tile)
      for (int j0 = 0; j0 < width; j0 += tile)
        for (int j = j0; j < j0 + tile; ++j)
          for (int i = i0; i < i0 + tile; ++i)
            b[j * rows + peer * height + i] = from[i * pitch + j];
  }
  void place_own() { place(rank, &a[rank * width], columns); }
  /// Without reordering, a block can be received in its place.
  double* inbox(int peer) { return &(reorder ? received : b)[peer * block]; }
  void unpack(int peer) {
    if (reorder) place(peer, inbox(peer), width);
  }

  std::vector<steps::Way<double>> ways() {
    std::vector<int> counts(ranks, block), starts, ones(ranks, 1), from_bytes, to_bytes;
    counts[rank] = 0;
    for (int peer = 0; peer < ranks; ++peer) {
      starts.push_back(peer * block);
      from_bytes.push_back(8 * peer * width);
      to_bytes.push_back(8 * peer * (reorder ? height : block));
    }
    const auto alltoallv = [=, this] {
      for (int i = 1; i < ranks; ++i) pack((rank + i) % ranks, &sent[starts[(rank + i) % ranks]]);
      MPI_Alltoallv(sent.data(), counts.data(), starts.data(), MPI_DOUBLE, inbox(0), counts.data(),
                    starts.data(), MPI_DOUBLE, world);
      for (int i = 1; i < ranks; ++i) unpack((rank + i) % ranks);
      place_own();
    };

    MPI_Datatype cut{}, row{}, placed{};
    MPI_Type_vector(height, width, columns, MPI_DOUBLE, &cut);
    MPI_Type_vector(width, 1, reorder ? rows : 1, MPI_DOUBLE, &row);
    MPI_Type_create_hvector(height, 1, reorder ? 8 : 8 * width, row, &placed);
    MPI_Type_commit(&cut);
    MPI_Type_commit(&placed);
    const std::vector from_types(ranks, cut), to_types(ranks, placed);
    const auto alltoallw = [=, this] {
      MPI_Alltoallw(a.data(), ones.data(), from_bytes.data(), from_types.data(), b.data(),
                    ones.data(), to_bytes.data(), to_types.data(), world);
    };

    const auto pairwise = [this] {
      for (int i = 1; i < ranks; ++i) {
        const int to = (rank + i) % ranks, from = (rank + ranks - i) % ranks;
        MPI_Sendrecv(pack(to, sent.data()), block, MPI_DOUBLE, to, 0, inbox(from), block,
                     MPI_DOUBLE, from, 0, world, MPI_STATUS_IGNORE);
        unpack(from);
      }
      place_own();
    };
    const auto pipelined = [this] {
      for (int i = 1; i < ranks; ++i) {
        const int to = (rank + i) % ranks, from = (rank + ranks - i) % ranks;
        MPI_Irecv(inbox(from), block, MPI_DOUBLE, from, 0, world, &receives[from]);
        MPI_Isend(pack(to, &sent[to * block]), block, MPI_DOUBLE, to, 0, world, &sends[to]);
      }
      place_own();
      for (int i = 1, from = 0; i < ranks; ++i) {
        MPI_Waitany(ranks, receives.data(), &from, MPI_STATUS_IGNORE);
        unpack(from);
      }
      MPI_Waitall(ranks, sends.data(), MPI_STATUSES_IGNORE);
    };

    double* shared = nullptr;
    MPI_Win window{};
    MPI_Win_allocate_shared(8 * std::ssize(a), 8, MPI_INFO_NULL, world, &shared, &window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    const double* whole = shared - rank * a.size();  // the ranks' parts follow each other
    const auto shared_window = [=, this] {
      MPI_Win_sync(window);
      MPI_Barrier(world);
      MPI_Win_sync(window);
      for (int peer = 0; peer < ranks; ++peer)
        place(peer, whole + peer * a.size() + rank * width, columns);
      MPI_Barrier(world);
    };
    return {{"alltoallv", a, b, alltoallv},
            {"alltoallw", a, b, alltoallw},
            {"pairwise", a, b, pairwise},
            {"pipelined", a, b, pipelined},
            {"shared_window", {shared, a.size()}, b, shared_window}};
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  MPI_Init(&argc, &argv);
  steps::run(Slabs{{}, std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]) != 0});
  MPI_Finalize();
}
