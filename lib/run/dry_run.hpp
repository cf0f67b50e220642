#pragma once

#include <string>

#include "run/options.hpp"

namespace mpibench::run {

/// The seconds that one size of the series may be sampled for.
double sampling_time(const scenario::PlannedSeries& series, const system::Machine& machine);

/// Checks the scenarios for a launch of that shape, and says what it would take. Starts no MPI.
std::string dry_run(const Options& options, const system::Machine& machine);

}  // namespace mpibench::run
