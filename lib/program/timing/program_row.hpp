#pragma once

#include <string>
#include <vector>

#include "program/preload/timing.hpp"
#include "results/row.hpp"
#include "run/manifest.hpp"

namespace mpibench::timing {

/// A program's row before it has run, which says `failed`.
results::Row blank_row(results::Row launch, const std::string& benchmark);
/// Gives the row the slowest rank's time, or says why it has none. `sides` is 0 outside a race.
void fill_times(results::Row& row, const std::vector<preload::RankTime>& times, size_t sides);
results::Row as_failed(results::Row row, const std::string& cause);

std::vector<run::RankPlace> places_of(const std::vector<preload::RankTime>& times);

}  // namespace mpibench::timing
