#include "program/timer/clocks.hpp"

#include <limits>

namespace mpibench::timer {
namespace {

constexpr int questions = 30;

void answer_questions(MPI_Comm comm, int asker) {
  for (int i = 0; i < questions; ++i) {
    PMPI_Recv(nullptr, 0, MPI_BYTE, asker, 0, comm, MPI_STATUS_IGNORE);
    const Nanoseconds now = read_clock();
    PMPI_Send(&now, 1, MPI_INT64_T, asker, 0, comm);
  }
}

/// Goes by the quickest answer, in whose round trip the other clock was read.
ClockOffset ask_for_the_time(MPI_Comm comm) {
  ClockOffset best{.error = std::numeric_limits<Nanoseconds>::max()};
  for (int i = 0; i < questions; ++i) {
    Nanoseconds theirs = 0;
    const Nanoseconds before = read_clock();
    PMPI_Sendrecv(nullptr, 0, MPI_BYTE, 0, 0, &theirs, 1, MPI_INT64_T, 0, 0, comm,
                  MPI_STATUS_IGNORE);
    const Nanoseconds half = (read_clock() - before) / 2;
    if (half < best.error) best = {theirs - before - half, half};
  }
  return best;
}

}  // namespace

ClockOffset measure_offset(const mpi::Harness& world) {
  const mpi::Harness node = world.node();
  ClockOffset offset;
  if (const auto firsts = world.split(node.rank() == 0 ? std::optional(0) : std::nullopt, 0)) {
    for (int asker = 1; firsts->rank() == 0 && asker < firsts->size(); ++asker)
      answer_questions(firsts->comm(), asker);
    if (firsts->rank() > 0) offset = ask_for_the_time(firsts->comm());
  }
  world.rest_until_all_arrive();
  return node.broadcast(offset);
}

}  // namespace mpibench::timer
