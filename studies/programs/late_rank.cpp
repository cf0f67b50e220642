// A program on 2 ranks in which one computes longer before each call. The arguments are the call,
// the late rank, and its extra microseconds. It prints the seconds that the other has to wait.

#include <mpi.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string call = argv[1];
  const int peer = 1 - rank, count = 2000;
  const bool is_late = rank == std::stoi(argv[2]);
  constexpr double work = 50e-6;
  const double extra = 1e-6 * std::stod(argv[3]);
  const auto steps = static_cast<int>(0.3 / (work + extra));
  std::vector<double> out(count), in(count);
  for (int step = 0; step < steps; ++step) {
    const double end = MPI_Wtime() + work + (is_late ? extra : 0);
    while (MPI_Wtime() < end) continue;
    if (call == "allreduce") {
      MPI_Allreduce(out.data(), in.data(), 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else if (call == "sendrecv") {
      MPI_Sendrecv(out.data(), count, MPI_DOUBLE, peer, 0, in.data(), count, MPI_DOUBLE, peer, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (call == "waitall" || call == "testall") {
      std::array<MPI_Request, 2> requests{};
      MPI_Irecv(in.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, requests.data());
      MPI_Isend(out.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[1]);
      for (int done = call == "waitall" ? 1 : 0; done == 0;)
        MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE);
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    } else if (is_late) {
      MPI_Send(out.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(in.data(), count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  if (is_late) std::printf("%f\n", steps * extra);
  MPI_Finalize();
}
