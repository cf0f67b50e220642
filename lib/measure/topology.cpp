#include "measure/topology.hpp"

#include <algorithm>
#include <vector>

#include "measure/host.hpp"

namespace mpibench::measure {

Topology::Topology(const mpi::Harness& world) {
  const mpi::Harness node = world.node();
  const bool first = node.rank() == 0;
  seat = {.rank = world.rank(),
          .node = node.broadcast(world.sum_before(first ? 1 : 0)),
          .rank_in_node = node.rank(),
          .by_node = node.broadcast(world.sum_before(first ? node.size() : 0)) + node.rank()};
  machine = {.ranks = world.size(),
             .nodes = static_cast<int>(world.sum(first ? 1 : 0)),
             .first_node = world.broadcast(node.size()),
             .smallest_node = static_cast<int>(world.min(node.size())),
             .largest_node = static_cast<int>(world.max(node.size()))};

  const std::vector<int> mine = allowed_cpus();
  std::vector<double> ranks_on_cpu(static_cast<size_t>(node.max(mine.back())) + 1);
  for (const int cpu : mine) ranks_on_cpu[cpu] = 1;
  node.reduce(ranks_on_cpu, MPI_SUM);
  const auto cpus = std::ranges::count_if(ranks_on_cpu, [](double ranks) { return ranks > 0; });
  oversubscribed = world.any(node.size() > cpus);
  const bool anywhere = mine.size() > 1 && std::ssize(mine) == online_cpus();
  unbound = world.any(anywhere || std::ranges::max(ranks_on_cpu) > 1);
}

}  // namespace mpibench::measure
