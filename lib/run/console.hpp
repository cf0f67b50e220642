#pragma once

#include <string>
#include <vector>

#include "run/benchmark_table.hpp"
#include "run/launch.hpp"

namespace mpibench::run {

/// What rank 0 prints: results on standard output, progress and warnings on standard error. All of
/// it is plain lines, since under a launcher nobody can tell a terminal from a batch log.
class Console {
 public:
  Console(const LaunchContext& launch, const std::string& output);

  void start_series(const scenario::PlannedSeries& series);
  /// A point that was planned or added, whether or not it had to be measured.
  void finish_point(const scenario::PlannedSeries& series, bool measured);
  void finish_series(const scenario::PlannedSeries& series, Rows rows, int unused_budget);
  void finish();

 private:
  void show_progress(const scenario::PlannedSeries& series);
  void flush_benchmark();
  void show(const std::string& text) const;

  const LaunchContext& launch_;
  std::string output_;
  std::vector<Finished> benchmark_;
  Rows all_rows_;
  double start_;
  double last_progress_;
  std::int64_t points_done_ = 0;
  std::int64_t points_ = 0;
  // Sampling time allowed to the points measured so far, and to those to come.
  double allowed_so_far_ = 0;
  double allowed_ahead_ = 0;
};

}  // namespace mpibench::run
