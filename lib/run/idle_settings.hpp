#pragma once

#include "results/params.hpp"
#include "system/mpi/settings.hpp"

namespace mpibench::run {

/// What the environment and Open MPI's parameter files ask for, by the names of variables.
results::Pairs given_settings(const mpi::LibrarySettings& library);

/// Those that can have done nothing in this launch. Each is a "name=value" with the cause.
results::Pairs idle_settings(const results::Pairs& given, const mpi::LibrarySettings& library,
                             std::int64_t ranks, std::int64_t nodes);

/// The environment of this process.
results::Pairs environment();

}  // namespace mpibench::run
