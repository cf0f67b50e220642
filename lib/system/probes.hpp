#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "system/mpi/harness.hpp"
#include "system/shared_page.hpp"

namespace mpibench::system {

struct ProbeReadings {
  std::optional<double> line_ns;
  std::optional<double> cpu_ns;
  std::optional<double> copy_us;
};

/// Times three things that don't depend on MPI, to show what state the machine was in.
class Probes {
 public:
  /// Collective. `node` is the team's ranks on this node.
  Probes(const mpi::Harness& team, const mpi::Harness& node, bool oversubscribed);

  /// Every rank of the team calls this together.
  void read();
  /// The medians since the last call, averaged over the team. Collective.
  ProbeReadings take(const mpi::Harness& team);

 private:
  double bounce_line_ns();
  double copy_us();

  std::optional<SharedPage> page_;
  std::uint64_t* line_ = nullptr;
  std::uint64_t turn_ = 0;
  std::vector<std::byte> copied_;
  std::vector<double> line_ns_, cpu_ns_, copy_us_;
};

}  // namespace mpibench::system
