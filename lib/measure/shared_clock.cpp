#include "measure/shared_clock.hpp"

#include <chrono>
#include <limits>
#include <thread>

namespace mpibench::measure {
namespace {

constexpr int exchanges = 32;

}  // namespace

SharedClock::SharedClock(const mpi::Harness& team, std::function<double()> local)
    : team_(team), local_(std::move(local)) {
  synchronise();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));  // a drift needs two measurements
  synchronise();
}

void SharedClock::refresh() {
  // Never extrapolate further than the span that the drift was measured over.
  if (team_.broadcast(local_() - anchor_ > anchor_ - first_anchor_)) synchronise();
}

/// Down a binomial tree: those who know the time double at each stage.
void SharedClock::synchronise() {
  const int rank = team_.rank();
  if (rank == 0) anchor_ = local_();
  for (int knowing = 1; knowing < team_.size(); knowing *= 2) {
    if (rank < knowing && rank + knowing < team_.size()) teach(rank + knowing);
    if (rank >= knowing && rank < 2 * knowing) learn_from(rank - knowing);
  }
  if (fits_++ == 0) {
    first_anchor_ = anchor_;
    first_offset_ = offset_;
  }
}

void SharedClock::teach(int learner) const {
  for (int i = 0; i < exchanges; ++i) {
    PMPI_Recv(nullptr, 0, MPI_DOUBLE, learner, 0, team_.comm(), MPI_STATUS_IGNORE);
    const double shared = to_shared(local_());
    PMPI_Send(&shared, 1, MPI_DOUBLE, learner, 0, team_.comm());
  }
}

/// Goes by the quickest exchange, whose midpoint is off by at most half its length.
void SharedClock::learn_from(int teacher) {
  double quickest = std::numeric_limits<double>::infinity();
  for (int i = 0; i < exchanges; ++i) {
    double shared = 0;
    const double asked = local_();
    PMPI_Send(nullptr, 0, MPI_DOUBLE, teacher, 0, team_.comm());
    PMPI_Recv(&shared, 1, MPI_DOUBLE, teacher, 0, team_.comm(), MPI_STATUS_IGNORE);
    const double answered = local_();
    if (answered - asked < quickest) {
      quickest = answered - asked;
      anchor_ = (asked + answered) / 2;
      offset_ = shared - anchor_;
    }
  }
  if (fits_ > 0) drift_ = (offset_ - first_offset_) / (anchor_ - first_anchor_);
}

}  // namespace mpibench::measure
