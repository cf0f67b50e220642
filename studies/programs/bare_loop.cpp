// Prints the harness's 8-byte latency over that of a bare ping-pong loop in the same process, from
// alternating measurements. Run it on 2 ranks.

#include <fmt/format.h>

#include <array>

#include "measure/point.hpp"
#include "scenario/plan.hpp"
#include "stats/median.hpp"
#include "system/mpi/session.hpp"

using namespace mpibench;

namespace {

double bare_us(int rank, MPI_Comm comm) {
  alignas(4096) static std::array<char, 8> out, in;
  constexpr int iterations = 256;
  std::vector<double> times(24);
  for (double& time : times) {
    const double start = MPI_Wtime();
    for (int i = 0; i < iterations; ++i) {
      if (rank == 0) MPI_Send(out.data(), 8, MPI_BYTE, 1, 0, comm);
      MPI_Recv(in.data(), 8, MPI_BYTE, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(out.data(), 8, MPI_BYTE, 0, 0, comm);
    }
    time = (MPI_Wtime() - start) * 1e6 / (2 * iterations);
  }
  return stats::median(times);
}

double harness_us(measure::Team& team, const scenario::PlannedSeries& series, Random& order) {
  measure::Mapping memory;
  const auto workload = series.experiment->make(
      {series.parameters, 8, team.control.rank(), 2, team.measured, memory});
  memory.allocate(8);
  const auto measured = measure_point(team, *workload, memory, {{"send", series.methods[0].entry}},
                                      series.settings, order);
  return stats::median(measured.outcomes[0].samples_us);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const mpi::Session session("single");
  measure::Team team(mpi::Harness(MPI_COMM_WORLD), false);
  scenario::Files files;
  const scenario::Plan plan = make_plan({.experiment = "latency", .overrides = {"max_time=20ms"}},
                                        {system::Machine::even(2, 1)}, files);
  Random order(1);
  std::vector<double> harness, bare;
  for (int i = 0; i < 200; ++i) {
    harness.push_back(harness_us(team, plan.series[0], order));
    bare.push_back(bare_us(team.control.rank(), team.measured));
  }
  const stats::Estimate ratio = stats::paired_ratio(harness, bare).value();
  if (team.control.rank() == 0) {
    fmt::print("harness {:.3f} µs, bare loop {:.3f} µs, ratio {:.3f} ({:.3f} to {:.3f})\n",
               stats::median(harness), stats::median(bare), ratio.value, ratio.low, ratio.high);
  }
}
