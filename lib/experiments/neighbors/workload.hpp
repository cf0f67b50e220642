#pragma once

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

using Peers = Neighbors::Peers;

struct NeighborsData : Neighbors {
  explicit NeighborsData(const Context& context);
};

}  // namespace mpibench::experiments
