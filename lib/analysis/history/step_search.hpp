#pragma once

#include <span>
#include <vector>

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// The steps in one point's timings, oldest first. `criteria` holds this point's share of the
/// false alarms.
std::vector<Step> find_steps(std::span<const Result> timings, const Criteria& criteria);

/// Whether a change at `split` came with one of the machine, which its figure does not allow for.
/// No adjustment can be trusted across a jump of state.
bool machine_may_explain(std::span<const Result> timings, size_t split, bool is_adjusted);

}  // namespace mpibench::analysis::history
