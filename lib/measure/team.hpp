#pragma once

#include "system/mpi/harness.hpp"
#include "system/probes.hpp"

namespace mpibench::measure {

/// The ranks that measure a point.
struct Team {
  /// Collective over `members`.
  Team(mpi::Harness members, bool oversubscribed)
      : control(std::move(members)),
        node(control.node()),
        nodes(static_cast<int>(control.sum(node.rank() == 0 ? 1 : 0))),
        probes(control, node, oversubscribed) {
    PMPI_Comm_dup(control.comm(), measured.out());
  }

  mpi::Harness control;
  mpi::Harness node;
  int nodes;
  system::Probes probes;
  /// The methods' communicator. No message of the harness can match one of theirs.
  mpi::HarnessComm measured;
};

}  // namespace mpibench::measure
