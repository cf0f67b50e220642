// A stencil program that tries each of its halo exchanges in turn. For each grid and idiom it
// prints the microseconds of a step, and of the exchange within it.

#include "stencil.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>

namespace {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Grid>
void run(int rank, int steps) {
  Grid grid(MPI_COMM_WORLD);
  std::vector<double> u(Grid::size, 1.0 + rank), v = u;
  const auto work = [&](std::array<int, 3> first, std::array<int, 3> last) {
    Grid::sweep(u.data(), v.data(), first, last);
  };
  std::vector<std::pair<std::string, void (Grid::*)(double*)>> idioms{
      {"pack_isend", &Grid::pack_isend},
      {"pack_waitany", &Grid::pack_waitany},
      {"subarray", &Grid::subarray},
      {"persistent", &Grid::persistent},
      {"phases", &Grid::phases},
      {"neighbor_alltoallv", &Grid::neighbor_alltoallv},
      {"neighbor_alltoallw", &Grid::neighbor_alltoallw},
      {"put", &Grid::put},
      {"shared_window", &Grid::shared_window},
      {"overlap", nullptr},
      {"overlap_polling", nullptr}};

  std::map<std::string, std::array<std::vector<double>, 2>> times;
  std::mt19937 order(1);
  for (int round = 0; round < 41; ++round) {
    std::shuffle(idioms.begin(), idioms.end(), order);
    for (const auto& [name, exchange] : idioms) {
      MPI_Barrier(MPI_COMM_WORLD);
      std::array<double, 2> seconds{};
      for (int step = -1; step < steps; ++step) {
        if (step == 0) seconds = {};
        const double start = MPI_Wtime();
        if (exchange == nullptr) {
          grid.overlap(u.data(), name == "overlap_polling", work);
        } else {
          (grid.*exchange)(u.data());
          seconds[1] += MPI_Wtime() - start;
          Grid::sweep(u.data(), v.data());
        }
        u.swap(v);
        seconds[0] += MPI_Wtime() - start;
      }
      // The rank that waits least for the other's sweep shows the exchange's own time.
      MPI_Allreduce(MPI_IN_PLACE, seconds.data(), 2, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
      for (int i = 0; i < 2; ++i) times[name][i].push_back(seconds[i] * 1e6 / steps);
    }
  }
  if (rank != 0) return;
  for (const auto& [name, samples] : times) {
    const auto [z, y, x] = Grid::cells;
    std::printf("[%d,%d,%d] %s %g %g\n", z, y, x, name.c_str(), median(samples[0]),
                median(samples[1]));
  }
}

}  // namespace

int main() {
  int rank = 0, level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  run<stencil::Small>(rank, 40);
  run<stencil::Medium>(rank, 6);
  run<stencil::Flat>(rank, 3);
  MPI_Finalize();
}
