#pragma once

#include <optional>
#include <vector>

#include "measure/point.hpp"

namespace mpibench::run {

/// What a team's first rank knows once the team has measured a point.
struct TeamResult {
  int team = 0;
  int nodes = 0;
  /// The mean payload of an operation, and how many run side by side.
  double payload_bytes = 0;
  int streams = 1;
  /// Its threads outnumber their cores.
  bool crowded = false;
  /// The name and driver of the GPU on the first rank that uses one. Empty if none does.
  std::string device;
  bool shares_device = false;
  /// Whether MPI copies through the host between its devices within a node.
  bool lacks_cuda_ipc = false;

  measure::Measurement measurement;
};

/// Collective. Rank 0 gets the results of the ranks that have one, in their order.
std::vector<TeamResult> gather(const std::optional<TeamResult>& own, const mpi::Harness& world);

}  // namespace mpibench::run
