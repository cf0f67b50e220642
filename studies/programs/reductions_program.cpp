// A program that sums several arrays of doubles over all ranks in each step.
//
//   mpirun -np 2 reductions_program CALLS BYTES

#include <string>

#include "steps.hpp"

namespace {

using steps::world;

struct Sums : steps::Ranks {
  static constexpr bool times_reading = false;
  int calls, n;
  // The arrays lie side by side only to keep this short: `merged` copies them as if they didn't.
  std::vector<double> own = std::vector<double>(static_cast<size_t>(calls) * n), sums = own;
  std::vector<double> all_own = own, all_sums = own;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(calls);

  void write(std::span<double> out, int step) const {
    for (int i = 0; i < calls * n; ++i) out[i] = i + step + rank;
  }
  bool is_right(std::span<double> in, int step) const {
    return std::ranges::all_of(
        in, [&](double sum) { return sum == ranks * (step++ + (ranks - 1) / 2.0); });
  }

  std::vector<steps::Way<double>> ways() {
    const auto separate = [this] {
      for (int i = 0; i < calls; ++i)
        MPI_Allreduce(&own[i * n], &sums[i * n], n, MPI_DOUBLE, MPI_SUM, world);
    };
    const auto merged = [this] {
      for (int i = 0; i < calls; ++i) std::copy_n(&own[i * n], n, &all_own[i * n]);
      MPI_Allreduce(all_own.data(), all_sums.data(), calls * n, MPI_DOUBLE, MPI_SUM, world);
      for (int i = 0; i < calls; ++i) std::copy_n(&all_sums[i * n], n, &sums[i * n]);
    };
    const auto nonblocking = [this] {
      for (int i = 0; i < calls; ++i)
        MPI_Iallreduce(&own[i * n], &sums[i * n], n, MPI_DOUBLE, MPI_SUM, world, &requests[i]);
      MPI_Waitall(calls, requests.data(), MPI_STATUSES_IGNORE);
    };
    return {{"separate", own, sums, separate},
            {"merged", own, sums, merged},
            {"nonblocking", own, sums, nonblocking}};
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  steps::run(Sums{{}, std::stoi(argv[1]), std::stoi(argv[2]) / 8});
  MPI_Finalize();
}
