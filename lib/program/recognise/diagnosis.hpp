#pragma once

#include "program/recognise/exchanges.hpp"
#include "program/recognise/sites.hpp"

namespace mpibench::recognise {

/// A tally's time, summed over the ranks, with the part that was no waiting.
profile::Time time_of(const profile::Key& key, const profile::Tally& tally,
                      const profile::Recording& recording, const Exchanges& exchanges);

/// Fills in where the time goes: by rank and by call site, who is late, and who talks to whom.
/// `scale` turns a sum over the ranks into the profile's seconds, whose `mpi` has to be known.
void diagnose(const profile::Recording& recording, const Exchanges& exchanges,
              const std::map<std::uint64_t, SiteName>& names, double scale,
              profile::ProgramProfile& profile);

}  // namespace mpibench::recognise
