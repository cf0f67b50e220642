#pragma once

#include "run/options.hpp"
#include "system/mpi/harness.hpp"
#include "system/topology.hpp"

namespace mpibench::run {

/// The columns of a launch that starts now, as far as they are known without MPI.
results::Row new_launch(const Options& options);

/// What has to be settled before MPI starts.
struct EarlyChoices {
  std::string thread_level;
  bool opens_device = false;
};

/// What every rank knows about its launch before anything is measured.
struct LaunchContext {
  /// Collective. Bad input makes every rank throw the same InputError.
  LaunchContext(const Options& flags, const mpi::Harness& all_ranks, const EarlyChoices& early);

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

/// Those of the flags, or else those of the plan, if this process can read the scenarios by itself.
EarlyChoices choose_early(const Options& options, const system::Machine& machine);

/// Opens the device that the flag names, or else the one that is this rank's by the launcher's
/// word.
void open_device(const Options& options);

/// Throws InputError unless the flag or `asked_level` settles what the scenarios ask for.
void check_thread_level(const scenario::Plan& plan, const Options& options,
                        const std::string& asked_level);

/// Finds and reads the scenarios, and plans them. Leaves their paths in `request`.
scenario::Plan plan_from_disk(scenario::Request& request, const scenario::Conditions& conditions,
                              scenario::Files& files);

}  // namespace mpibench::run
