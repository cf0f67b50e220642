#include "analysis/machine_state.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "stats/steps.hpp"

namespace mpibench::analysis {

std::vector<double> probe_readings(std::span<const Result> timings, size_t probe) {
  std::vector<double> values;
  for (const Result& timing : timings) {
    if (timing.probes[probe] > 0) values.push_back(timing.probes[probe]);
  }
  return values;
}

std::vector<stats::Covariate> jumps_of_state(std::span<const Result> timings) {
  std::vector<stats::Covariate> jumps;
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    std::vector<double> logs = probe_readings(timings, probe);
    if (logs.size() < timings.size()) continue;
    for (double& value : logs) value = std::log(value);
    for (const double start : stats::level_starts(logs, std::numbers::ln2)) {
      for (double& value : jumps.emplace_back(logs)) value = value >= start ? 1 : 0;
    }
  }
  return jumps;
}

bool jumps_at(std::span<const Result> timings, size_t split) {
  return std::ranges::any_of(jumps_of_state(timings), [&](std::span<const double> above) {
    return std::abs(stats::mean(above.subspan(split)) - stats::mean(above.first(split))) > 2.0 / 3;
  });
}

std::vector<Result> in_usual_state(std::span<const Result> timings) {
  const std::vector<stats::Covariate> jumps = jumps_of_state(timings);
  std::map<std::vector<double>, std::vector<Result>> by_state;
  for (size_t i = 0; i < timings.size(); ++i) {
    std::vector<double> state(jumps.size());
    for (size_t jump = 0; jump < jumps.size(); ++jump) state[jump] = jumps[jump][i];
    by_state[state].push_back(timings[i]);
  }
  const auto count = [](const auto& entry) { return entry.second.size(); };
  return std::ranges::max_element(by_state, {}, count)->second;
}

}  // namespace mpibench::analysis
