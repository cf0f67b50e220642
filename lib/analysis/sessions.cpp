#include "analysis/sessions.hpp"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <set>
#include <string>

#include "analysis/change.hpp"
#include "analysis/machine_state.hpp"
#include "results/timestamp.hpp"
#include "stats/median.hpp"

namespace mpibench::analysis {
namespace {

bool follows_at_once(const Launch& before, const Launch& launch) {
  constexpr std::time_t hour = 3600;
  const auto earlier = results::seconds_of(before.timestamp),
             later = results::seconds_of(launch.timestamp);
  return earlier && later && *later - *earlier < hour && before.tags == launch.tags;
}

Result median_result(std::span<const Result> timings) {
  Result result{.median_us = median_time(timings)};
  for (size_t probe = 0; probe < probe_names.size(); ++probe) {
    const std::vector<double> values = probe_readings(timings, probe);
    if (!values.empty()) result.probes[probe] = stats::median(values);
  }
  return result;
}

}  // namespace

Sessions::Sessions(size_t launches) : starts_(launches + 1) {
  std::iota(starts_.begin(), starts_.end(), 0);
}

Sessions::Sessions(std::span<const Launch> launches) {
  for (size_t i = 1; i <= launches.size(); ++i) {
    if (i == launches.size() || !follows_at_once(launches[i - 1], launches[i]))
      starts_.push_back(i);
  }
}

std::uint32_t Sessions::of(std::uint32_t launch) const {
  return std::ranges::upper_bound(starts_, launch) - starts_.begin() - 1;
}

std::vector<Result> Sessions::medians(std::span<const Result> timings) const {
  std::vector<Result> medians;
  for (auto first = timings.begin(); first != timings.end();) {
    const std::uint32_t session = of(first->launch);
    const auto last = std::find_if(first, timings.end(), [&](const Result& timing) {
      return timing.launch >= starts_[session + 1];
    });
    medians.push_back(last - first == 1 ? *first : median_result(in_usual_state({first, last})));
    medians.back().launch = session;
    first = last;
  }
  return medians;
}

void keep_latest_sessions(Dataset& dataset, size_t count) {
  const Sessions sessions(dataset.launches());
  if (sessions.size() <= count) return;
  std::set<std::string> earlier;
  for (size_t i = 0; i < sessions.first_launch(sessions.size() - count); ++i)
    earlier.insert(dataset.launches()[i].run_id);
  dataset.remove(earlier);
}

}  // namespace mpibench::analysis
