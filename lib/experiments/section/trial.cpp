#include "experiments/section/trial.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/median.hpp"
#include "system/clock.hpp"

namespace mpibench::experiments {
namespace {

constexpr int fewest_rounds = 3;
constexpr int most_rounds = 9;
constexpr double clear_ratio = 1.5;
constexpr double batch_seconds = 50e-6;
constexpr double longest_batch = 32;

/// The slowest rank's time for one operation, after an untimed one.
double seconds_each(const std::function<void()>& operation, int repetitions, MPI_Comm comm) {
  operation();
  const double start = system::now();
  for (int i = 0; i < repetitions; ++i) operation();
  double seconds = (system::now() - start) / repetitions;
  PMPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
  return std::max(seconds, 1e-9);
}

}  // namespace

bool first_is_faster(const std::function<void()>& first, const std::function<void()>& second,
                     MPI_Comm comm) {
  std::vector<double> ratios;
  int repetitions = 1;
  for (int round = 1; round <= most_rounds; ++round) {
    const double a = seconds_each(first, repetitions, comm);
    const double b = seconds_each(second, repetitions, comm);
    ratios.push_back(a / b);
    const auto [least, most] = std::ranges::minmax(ratios);
    if (round >= fewest_rounds && (least > clear_ratio || most < 1 / clear_ratio)) break;
    repetitions =
        static_cast<int>(std::min(std::ceil(batch_seconds / std::max(a, b)), longest_batch));
  }
  return stats::median(ratios) < 1;
}

}  // namespace mpibench::experiments
