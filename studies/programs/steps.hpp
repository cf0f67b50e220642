// The time steps of the programs that studies/patterns.py runs. Their ranks must share a host,
// since they compare readings of its clock.

#pragma once

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace steps {

inline const MPI_Comm world = MPI_COMM_WORLD;

struct Ranks {
  Ranks() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
  }
  int rank = 0, ranks = 0;
};

/// A way to communicate, and the arrays that the program has to write and to read if it uses it.
template <class T>
struct Way {
  const char* name;
  std::span<T> out, in;
  std::function<void()> communicate;
  std::vector<double> exchange_us, step_us;
};

inline double now_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Runs `count` steps with no barrier between them. An exchange lasts from when the last rank has
/// written its data until the last rank is done, so waiting for another's computing is left out.
template <class Program, class T>
void run_stretch(const Program& program, Way<T>& way, int count) {
  static int step = 0;
  static volatile T result = 0;
  const int warm_up = count / 4;
  std::vector<double> starts(warm_up + count), ends = starts;
  for (int i = 0; i < warm_up + count; ++i) {
    program.write(way.out, ++step);
    starts[i] = now_us();
    way.communicate();
    if (!Program::times_reading) ends[i] = now_us();
    result = result + std::reduce(way.in.begin(), way.in.end());
    if (Program::times_reading) ends[i] = now_us();
  }
  if (!program.is_right(way.in, step)) {
    std::fprintf(stderr, "%s delivered wrong data\n", way.name);
    MPI_Abort(world, 1);
  }
  for (auto* times : {&starts, &ends})
    MPI_Allreduce(MPI_IN_PLACE, times->data(), warm_up + count, MPI_DOUBLE, MPI_MAX, world);
  double sum = 0;
  for (int i = warm_up; i < warm_up + count; ++i) sum += ends[i] - starts[i];
  way.exchange_us.push_back(sum / count);
  way.step_us.push_back((ends.back() - ends[warm_up - 1]) / count);
}

/// The ways take turns. Prints each one's name, and the median µs of its exchange and whole step.
template <class Program>
void run(Program program) {
  auto ways = program.ways();
  int count = std::clamp<int>((1 << 20) / (ways[0].out.size() + ways[0].in.size()), 4, 400);
  MPI_Bcast(&count, 1, MPI_INT, 0, world);
  std::mt19937 order(1);
  for (int turn = 0; turn < 15; ++turn) {
    std::ranges::shuffle(ways, order);
    for (auto& way : ways) run_stretch(program, way, count);
  }
  if (program.rank != 0) return;
  for (const auto& way : ways)
    std::printf("%s %g %g\n", way.name, median(way.exchange_us), median(way.step_us));
}

}  // namespace steps
