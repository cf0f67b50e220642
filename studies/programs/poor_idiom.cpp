// A program on 2 ranks with one poor idiom, and more time than that lost in waiting for a late
// rank. The arguments say which data it exchanges, "arrays" or "column"; with a second one it packs
// them. It prints its seconds.

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr int steps = 20'000, arrays = 30, length = 8, rows = 1000, width = 6;
std::vector<std::vector<double>> out(arrays, std::vector<double>(length)), in = out;
std::vector<float> grid(size_t{rows} * width), ghost = grid;

void swap(const void* from, void* to, int count, MPI_Datatype type, int peer) {
  MPI_Sendrecv(from, count, type, peer, 0, to, count, type, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

void exchange_arrays(bool packs, int peer) {
  if (packs) {
    std::array<std::array<double, length>, arrays> sent, received;
    for (int i = 0; i < arrays; ++i) std::memcpy(&sent[i], out[i].data(), sizeof sent[i]);
    swap(&sent, &received, arrays * length, MPI_DOUBLE, peer);
    for (int i = 0; i < arrays; ++i) std::memcpy(in[i].data(), &received[i], sizeof sent[i]);
    return;
  }
  std::array<MPI_Request, size_t{2} * arrays> requests{};
  for (int i = 0; i < arrays; ++i)
    MPI_Irecv(in[i].data(), length, MPI_DOUBLE, peer, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < arrays; ++i)
    MPI_Isend(out[i].data(), length, MPI_DOUBLE, peer, i, MPI_COMM_WORLD, &requests[arrays + i]);
  MPI_Waitall(2 * arrays, requests.data(), MPI_STATUSES_IGNORE);
}

void exchange_column(bool packs, int peer, MPI_Datatype column) {
  if (packs) {
    std::array<float, rows> sent, received;
    for (size_t i = 0; i < rows; ++i) sent[i] = grid[i * width];
    swap(&sent, &received, rows, MPI_FLOAT, peer);
    for (size_t i = 0; i < rows; ++i) ghost[i * width] = received[i];
    return;
  }
  MPI_Sendrecv(grid.data(), 1, column, peer, 0, ghost.data(), 1, column, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

void add_up(int rank) {
  double sum = MPI_Wtime();
  while (MPI_Wtime() < sum + (rank == 0 ? 5e-6 : 45e-6)) {
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool has_arrays = std::string(argv[1]) == "arrays", packs = argc > 2;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(rows, 1, width, MPI_FLOAT, &column);
  MPI_Type_commit(&column);
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    has_arrays ? exchange_arrays(packs, 1 - rank) : exchange_column(packs, 1 - rank, column);
    add_up(rank);
  }
  if (rank == 0) std::printf("%f\n", MPI_Wtime() - start);
  MPI_Type_free(&column);
  MPI_Finalize();
}
