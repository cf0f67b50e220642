#pragma once

#include "system/mpi/harness.hpp"
#include "system/placement.hpp"

namespace mpibench::system {

/// How a launch lies on its nodes and cores.
struct Topology {
  /// Collective.
  explicit Topology(const mpi::Harness& world);

  Machine machine;
  Location location;
  /// On some node, the ranks outnumber the cores that they may use.
  bool oversubscribed = false;
  /// Some rank may move onto another's core.
  bool cores_overlap = false;
  /// The most cores that any rank may run on.
  int widest_binding = 1;
};

}  // namespace mpibench::system
