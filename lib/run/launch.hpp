#pragma once

#include "mpi/harness.hpp"
#include "run/options.hpp"
#include "system/topology.hpp"

namespace mpibench::run {

/// What every rank knows about its launch before anything is measured.
struct Launch {
  /// Collective. Bad input makes every rank throw the same InputError.
  Launch(const Options& flags, const mpi::Harness& all_ranks);

  const Options& options;
  const mpi::Harness& world;
  system::Topology topology;
  scenario::Conditions conditions;
  scenario::Plan plan;
  /// Orders the rounds.
  std::int64_t seed = 0;
  /// The columns that all rows share.
  results::Row columns;
};

/// Finds and reads the scenarios, and plans them. Leaves their paths in `request`.
scenario::Plan plan_from_disk(scenario::Request& request, const scenario::Conditions& conditions,
                              scenario::Files& files);

}  // namespace mpibench::run
