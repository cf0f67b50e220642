#include "measure/shared_clock.hpp"

#include <chrono>
#include <limits>
#include <thread>
#include <utility>

namespace mpibench::measure {
namespace {

constexpr int exchanges = 32;

}  // namespace

void ClockModel::observe(double local, double offset) {
  anchor_ = local;
  offset_ = offset;
  if (std::exchange(is_first_, false)) {
    first_anchor_ = local;
    first_offset_ = offset;
  } else {
    drift_ = (offset - first_offset_) / (local - first_anchor_);
  }
}

SharedClock::SharedClock(const mpi::Harness& team, std::function<double()> local)
    : team_(team), local_(std::move(local)) {
  synchronise();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));  // a drift needs two measurements
  synchronise();
}

void SharedClock::refresh() {
  if (team_.broadcast(is_stale(local_()))) synchronise();
}

/// Along a binomial tree, so the ranks that have rank 0's time double at each stage.
void SharedClock::synchronise() {
  const int rank = team_.rank();
  if (rank == 0) observe(local_(), 0);
  for (int knowing = 1; knowing < team_.size(); knowing *= 2) {
    if (rank < knowing && rank + knowing < team_.size()) give_time(rank + knowing);
    if (rank >= knowing && rank < 2 * knowing) get_time_from(rank - knowing);
  }
}

void SharedClock::give_time(int asker) const {
  for (int i = 0; i < exchanges; ++i) {
    PMPI_Recv(nullptr, 0, MPI_DOUBLE, asker, 0, team_.comm(), MPI_STATUS_IGNORE);
    const double shared = to_shared(local_());
    PMPI_Send(&shared, 1, MPI_DOUBLE, asker, 0, team_.comm());
  }
}

/// Goes by the quickest exchange, whose midpoint is off by at most half its length.
void SharedClock::get_time_from(int source) {
  double quickest = std::numeric_limits<double>::infinity(), middle = 0, offset = 0;
  for (int i = 0; i < exchanges; ++i) {
    double shared = 0;
    const double asked = local_();
    PMPI_Send(nullptr, 0, MPI_DOUBLE, source, 0, team_.comm());
    PMPI_Recv(&shared, 1, MPI_DOUBLE, source, 0, team_.comm(), MPI_STATUS_IGNORE);
    const double answered = local_();
    if (answered - asked < quickest) {
      quickest = answered - asked;
      middle = (asked + answered) / 2;
      offset = shared - middle;
    }
  }
  observe(middle, offset);
}

}  // namespace mpibench::measure
