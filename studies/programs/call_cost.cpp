// Prints the ns of each call in a few loops, for studies/record.py to run with and without
// the recorder. In each, the two ranks never wait for each other.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

namespace {

/// Both ranks run `before`, untimed. Then rank 0 times `calls`, while the other is in a barrier.
template <class Before, class Calls, class After>
void report(const char* name, int rank, int count, Before before, Calls calls, After after) {
  std::vector<double> ns(2001);
  for (double& time : ns) {
    before();
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (rank == 0) calls();
    time = (MPI_Wtime() - start) * 1e9 / count;
    MPI_Barrier(MPI_COMM_WORLD);
    after();
  }
  std::ranges::sort(ns);
  if (rank == 0) std::printf("%s: %.1f\n", name, ns[ns.size() / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  int level = 0, rank = 0, flag = 0;
  MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  constexpr int n = 16;
  std::array<double, n> data{}, packed{};
  std::array<MPI_Request, n> requests{};
  const auto nothing = [] {};
  const auto send = [&](int from) {
    for (int i = 0; i < n && rank == from; ++i)
      MPI_Send(&data[i], 1, MPI_DOUBLE, 1 - rank, i, MPI_COMM_WORLD);
  };
  const auto receive = [&](int on) {
    for (int i = 0; i < n && rank == on; ++i)
      MPI_Recv(&data[i], 1, MPI_DOUBLE, 1 - rank, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };

  report(
      "MPI_Send", rank, n, nothing, [&] { send(0); }, [&] { receive(1); });
  report(
      "MPI_Recv", rank, n, [&] { send(1); }, [&] { receive(0); }, nothing);
  report(
      "MPI_Irecv, MPI_Wait", rank, 2 * n, [&] { send(1); },
      [&] {
        for (int i = 0; i < n; ++i)
          MPI_Irecv(&data[i], 1, MPI_DOUBLE, 1, i, MPI_COMM_WORLD, &requests[i]);
        for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
      },
      nothing);
  report(
      "MPI_Iprobe", rank, n, nothing,
      [&] {
        for (int i = 0; i < n; ++i) MPI_Iprobe(1, i, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
      },
      nothing);
  report(
      "MPI_Pack", rank, n, nothing,
      [&] {
        for (int i = 0, at = 0; i < n; ++i)
          MPI_Pack(&data[i], 1, MPI_DOUBLE, packed.data(), sizeof packed, &at, MPI_COMM_WORLD);
      },
      nothing);
  const auto reduce = [&] {
    for (int i = 0; i < n; ++i)
      MPI_Reduce(&data[i], &packed[i], 1, MPI_DOUBLE, MPI_SUM, 1, MPI_COMM_WORLD);
  };
  report("MPI_Reduce", rank, n, nothing, reduce, [&] {
    if (rank == 1) reduce();
  });
  MPI_Finalize();
}
