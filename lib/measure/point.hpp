#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/method.hpp"
#include "measure/settings.hpp"
#include "measure/team.hpp"
#include "results/row.hpp"
#include "support/random.hpp"

namespace mpibench::measure {

struct Contender {
  const char* name;
  std::unique_ptr<Method> (*set_up)(Workload&);
};

/// What became of one method at a point. Times are microseconds per operation.
struct Outcome {
  results::Status status = results::Status::ok;
  std::string note;
  std::optional<double> sent_bytes;
  std::optional<double> setup_us;
  int64_t iterations = 0;
  /// One for each round.
  std::vector<double> samples_us;
  /// Each operation that was timed alone. Only the team's first rank has them.
  std::vector<double> singles_us;
  std::optional<double> rank_mean_us;
  int slowest_rank = 0;
  bool started_late = false;
};

struct Measurement {
  /// One for each contender.
  std::vector<Outcome> outcomes;
  ProbeReadings probes;
};

/// Sets up, validates, samples and validates again. Collective; the memory must be allocated.
Measurement measure_point(Team& team, Workload& workload, const std::vector<Contender>& contenders,
                          const Settings& settings, Random& order);

/// A 99th percentile needs ten values above it.
constexpr int64_t min_singles_for_p99 = 1000;

}  // namespace mpibench::measure
