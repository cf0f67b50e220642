#pragma once

#include "measure/method.hpp"
#include "mpi/harness.hpp"

namespace mpibench::measure {

/// Runs a method on fresh data and checks what arrived. Collective: all ranks get the same answer.
/// `pass` counts on from call to call, so that data left from an earlier one fails.
Fault validate(Method& method, Workload& workload, const mpi::Harness& team, Pass& pass);

}  // namespace mpibench::measure
