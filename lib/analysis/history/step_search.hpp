#pragma once

#include <span>
#include <vector>

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// The steps in one point's timings, oldest first. `criteria` holds this point's share of the
/// false alarms.
std::vector<Step> find_steps(std::span<const Result> timings, const Criteria& criteria);

}  // namespace mpibench::analysis::history
