#pragma once

// What every experiment is written with.

#include <mpi.h>

#include <cstring>
#include <vector>

#include "mpi/counts.hpp"
#include "mpi/handles.hpp"
#include "scenario/experiment.hpp"
#include "support/checked.hpp"
#include "support/random.hpp"

namespace mpibench::experiments {

using namespace measure;   // workloads, arrays and payloads
using namespace scenario;  // declarations and parameters

constexpr int tag = 0;

/// For the methods that hand MPI a buffer once and for all.
inline void require_fixed_buffers(const Workload& workload) {
  if (workload.memory.rotates()) throw Skip("is bound to one buffer, so buffers can't be cold");
}

}  // namespace mpibench::experiments
