#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/mapping.hpp"
#include "measure/settings.hpp"
#include "results/params.hpp"
#include "scenario/resolve.hpp"
#include "system/placement.hpp"

namespace mpibench::scenario {

/// What the user asked to measure.
struct Request {
  std::vector<std::string> scenarios;  // paths
  std::string experiment;
  std::vector<std::string> overrides;
  std::string filter;
};

/// What the launch offers.
struct Conditions {
  system::Machine machine;
  bool threads_may_call_mpi = false;
  /// For one node, if the user gave one.
  std::optional<std::int64_t> max_memory;
};

struct PlannedPoint {
  /// The size that was asked for, and the payload after the workload has rounded it.
  std::optional<std::int64_t> size;
  std::int64_t bytes = 0;
  /// The bytes of memory on the rank that needs the most.
  std::int64_t memory = 0;
  std::optional<std::string> skipped;
  int threads = 1;
};

/// The points of a benchmark that differ only in size.
struct PlannedSeries {
  std::string scenario;
  std::string scenario_hash;
  std::string benchmark;
  const Experiment* experiment = nullptr;
  Value parameters;
  results::Params params;
  measure::Settings settings;
  /// Where the arrays live, on the first half of the ranks and on the second.
  std::array<Space, 2> spaces{};
  /// How many sizes may be added to find crossovers.
  int refine_budget = 0;
  TeamRequest team;
  int ranks = 0;
  std::vector<ChosenMethod> methods;
  std::vector<PlannedPoint> points;

  /// With the arrays of its methods declared too.
  std::unique_ptr<Workload> make_workload(std::optional<std::int64_t> size, int rank, int team_size,
                                          MPI_Comm comm, Memory& memory) const;
  bool needs_device() const { return spaces != std::array{Space::host, Space::host}; }
};

struct Plan {
  std::vector<PlannedSeries> series;
  std::vector<std::string> notices;
  /// As the scenarios ask for them.
  std::vector<Value> thread_levels;

  std::int64_t point_count() const;
  bool needs_device() const;
  /// The first that a scenario asks for, or else the lowest that its threads need.
  std::string thread_level() const;
};

/// Checks everything, and throws InputError at the first fault. The same input gives the same plan
/// on every rank.
Plan make_plan(const Request& request, const Conditions& conditions, Files& files);

PlannedPoint plan_point(const PlannedSeries& series, std::optional<std::int64_t> size,
                        const Conditions& conditions);

/// The memory that a series asks for on this rank of its team, not yet allocated.
std::unique_ptr<measure::Mapping> memory_for(const PlannedSeries& series, int rank);

}  // namespace mpibench::scenario
