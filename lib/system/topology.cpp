#include "system/topology.hpp"

#include <algorithm>
#include <vector>

#include "system/processors.hpp"

namespace mpibench::system {

Topology::Topology(const mpi::Harness& world) {
  const mpi::Harness node = world.node();
  const bool first = node.rank() == 0;
  location = {.rank = world.rank(),
              .node = node.broadcast(world.sum_before(first ? 1 : 0)),
              .rank_in_node = node.rank(),
              .by_node = node.broadcast(world.sum_before(first ? node.size() : 0)) + node.rank()};
  machine = {.ranks = world.size(),
             .nodes = static_cast<int>(world.sum(first ? 1 : 0)),
             .first_node = world.broadcast(node.size()),
             .smallest_node = static_cast<int>(world.min(node.size())),
             .largest_node = static_cast<int>(world.max(node.size()))};

  const std::vector<bool>& mine = processors().allowed_cores;
  const auto first_core = static_cast<int>(std::ranges::find(mine, true) - mine.begin());
  const int by_core = node.split(0, first_core)->rank();
  location.node_size = node.size();
  location.by_core = (by_core - node.broadcast(by_core) + node.size()) % node.size();
  std::vector<double> ranks_on_core(mine.begin(), mine.end());
  ranks_on_core.resize(static_cast<size_t>(node.max(static_cast<double>(mine.size()))));
  node.reduce(ranks_on_core, MPI_SUM);
  oversubscribed =
      world.any(node.size() > std::ssize(ranks_on_core) - std::ranges::count(ranks_on_core, 0));
  cores_overlap = world.any(std::ranges::max(ranks_on_core) > 1);
  widest_binding = static_cast<int>(world.max(processors().count_allowed_cores()));
}

}  // namespace mpibench::system
