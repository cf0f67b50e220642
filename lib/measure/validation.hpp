#pragma once

#include "measure/mapping.hpp"
#include "mpibench/detail/method.hpp"
#include "system/mpi/harness.hpp"

namespace mpibench::measure {

/// Runs a method on fresh data and checks what arrived. Collective: all ranks get the same answer.
/// `pass` counts on from call to call, so that data left from an earlier one fails.
Fault validate(detail::Method& method, Workload& workload, Mapping& memory,
               const mpi::Harness& team, Pass& pass);

}  // namespace mpibench::measure
