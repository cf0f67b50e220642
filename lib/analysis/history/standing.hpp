#pragma once

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// Needs all else in the history.
LatestStanding standing_of(const History& history);

}  // namespace mpibench::analysis::history
