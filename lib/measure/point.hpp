#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/mapping.hpp"
#include "measure/settings.hpp"
#include "measure/team.hpp"
#include "measure/turn_taking.hpp"
#include "mpibench/detail/method.hpp"
#include "results/row.hpp"
#include "support/random.hpp"

namespace mpibench::measure {

struct NamedMethod {
  const char* name;
  const detail::MethodEntry* entry;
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
  /// In a race: their median in each turn.
  std::vector<double> turns_us;
  /// Only the team's first rank has these two.
  std::optional<double> p99_us;
  Figures figures;
  std::optional<double> rank_mean_us;
  int slowest_rank = 0;
  bool started_late = false;
  /// The two ends; of several pairs, the slowest.
  std::string host_a, host_b;
};

struct Measurement {
  /// One for each method.
  std::vector<Outcome> outcomes;
  system::ProbeReadings probes;
  /// Whether other processes kept taking the cores.
  bool disturbed = false;
};

/// The reason, if `action` throws Skip.
template <class Action>
Fault skip_in(Action action) {
  try {
    action();
    return std::nullopt;
  } catch (const Skip& skip) {
    return skip.what();
  }
}

/// Sets up, validates, samples and validates again. Collective; the memory must be allocated.
Measurement measure_point(Team& team, Workload& workload, Mapping& memory,
                          const std::vector<NamedMethod>& named_methods, const Settings& settings,
                          Random& order, const TurnTaking* turn_taking = nullptr);

}  // namespace mpibench::measure
