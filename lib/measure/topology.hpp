#pragma once

#include "measure/placement.hpp"
#include "mpi/harness.hpp"

namespace mpibench::measure {

/// How a launch lies on its nodes and cores.
struct Topology {
  /// Collective.
  explicit Topology(const mpi::Harness& world);

  Machine machine;
  Seat seat;
  /// On some node, the ranks outnumber the CPUs that they may use.
  bool oversubscribed = false;
  /// Some rank may move onto another's CPU, or anywhere on its node.
  bool unbound = false;
};

}  // namespace mpibench::measure
