#pragma once

#include <span>
#include <vector>

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// The steps in one point's timings, oldest first. `criteria` holds this point's share of the
/// false alarms.
std::vector<Step> find_steps(std::span<const Result> timings, const Criteria& criteria);

/// Whether a change at `split` came with one of the machine. Times don't follow the probes closely
/// enough for an adjusted figure to rule that out.
bool machine_may_explain(std::span<const Result> timings, size_t split);

}  // namespace mpibench::analysis::history
