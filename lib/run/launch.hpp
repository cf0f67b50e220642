#pragma once

#include "run/options.hpp"
#include "system/mpi/harness.hpp"
#include "system/topology.hpp"

namespace mpibench::run {

/// The columns of a launch that starts now, as far as they are known without MPI.
results::Row new_launch(const Options& options);

/// What every rank knows about its launch before anything is measured.
struct LaunchContext {
  /// Collective. Bad input makes every rank throw the same InputError.
  LaunchContext(const Options& flags, const mpi::Harness& all_ranks,
                const std::string& asked_level);

  const Options& options;
  const mpi::Harness& world;
  system::Topology topology;
  scenario::Conditions conditions;
  scenario::Plan plan;
  /// Seeds the order of the methods within each round.
  std::int64_t seed = 0;
  /// The columns that all rows share.
  results::Row columns;
};

/// The thread level to start MPI with: that of the flag, or else that of the plan, if this process
/// can read the scenarios by itself.
std::string thread_level_for(const Options& options, const system::Machine& machine);

/// Throws InputError unless the flag or `asked_level` settles what the scenarios ask for.
void check_thread_level(const scenario::Plan& plan, const Options& options,
                        const std::string& asked_level);

/// Finds and reads the scenarios, and plans them. Leaves their paths in `request`.
scenario::Plan plan_from_disk(scenario::Request& request, const scenario::Conditions& conditions,
                              scenario::Files& files);

}  // namespace mpibench::run
