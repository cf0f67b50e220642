#include "experiments/collective/overlap.hpp"

#include <cmath>

#include "stats/median.hpp"
#include "system/clock.hpp"

namespace mpibench::experiments {
namespace {

using system::now;

void compute(int64_t steps) {
  for (uint64_t x = 1; steps > 0; --steps) {
    x = x * x + 1;
    asm volatile("" : "+r"(x));
  }
}

/// In seconds.
template <class Action>
double time_of(Action action) {
  const double start = now();
  action();
  return now() - start;
}

template <class Action>
double time_together(MPI_Comm comm, Action action) {
  PMPI_Barrier(comm);
  return time_of(action);
}

double over_ranks(MPI_Comm comm, double value, MPI_Op op) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, comm);
  return value;
}

double percent_hidden(double overall, double computing, double pure) {
  return std::clamp(100 - 100 * (overall - computing) / pure, 0.0, 100.0);
}

}  // namespace

void Work::calibrate(MPI_Comm comm, double max_time, const std::function<void()>& communicate) {
  // The first calls make connections and fault pages in, and large ones speed up for tens of
  // milliseconds as the caches settle. Work that is fitted to those is too long.
  const double warm_at = now() + std::min(max_time / 5, 50e-3);
  do {
    communicate();
  } while (over_ranks(comm, warm_at - now(), MPI_MAX) > 0);

  constexpr double seconds = 2e-3;
  const double once = over_ranks(comm, time_together(comm, communicate), MPI_MAX);
  trials_ = static_cast<int>(std::clamp(seconds / once, 5.0, 300.0));
  std::vector<double> times(trials_);
  for (double& time : times) time = time_together(comm, communicate);

  constexpr int64_t trial_steps = 10'000;
  std::vector<double> paces(9);
  for (double& pace : paces) pace = time_of([] { compute(trial_steps); }) / trial_steps;
  steps_ = std::llround(stats::median(times) / stats::median(paces));
}

void Work::run() const { compute(steps_); }

Figures Work::study(MPI_Comm comm, const std::function<void()>& start,
                    const std::function<void()>& finish) const {
  std::vector<double> pure, alone, around_work, around_wait, waited;
  for (int trial = 0; trial < trials_; ++trial) {
    pure.push_back(time_together(comm, [&] { start(), finish(); }));
    alone.push_back(time_together(comm, [&] { run(); }));
    around_work.push_back(time_together(comm, [&] { start(), run(), finish(); }));
  }
  const double deadline = stats::median(pure);
  waited.reserve(trials_);
  around_wait.reserve(trials_);
  for (int trial = 0; trial < trials_; ++trial) {
    around_wait.push_back(time_together(comm, [&] {
      start();
      const double begun = now();
      double spent = 0;
      while (spent < deadline) spent = now() - begun;
      waited.push_back(spent);
      finish();
    }));
  }

  int ranks = 0;
  PMPI_Comm_size(comm, &ranks);
  const auto us = [&](const std::vector<double>& seconds) {
    return 1e6 * over_ranks(comm, stats::median(seconds), MPI_SUM) / ranks;
  };
  const double pure_us = us(pure), compute_us = us(alone), waited_us = us(waited);
  return {{"pure_us", pure_us},
          {"compute_us", compute_us},
          {"overlap", percent_hidden(us(around_wait), waited_us, pure_us)},
          {"overlap_fixed_work", percent_hidden(us(around_work), compute_us, pure_us)}};
}

}  // namespace mpibench::experiments
