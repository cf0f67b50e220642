#pragma once

#include <span>
#include <vector>

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// What a change is called that fits a step and a drift about equally well.
enum class InDoubt { step, drift };

/// One point's changes, each kind oldest first.
struct Changes {
  std::vector<Step> steps, drifts;
};

/// Finds the steps, and puts a drift in place of those that a straight line explains. `criteria`
/// holds this point's share of the false alarms.
Changes find_changes(std::span<const Result> timings, const Criteria& criteria, InDoubt in_doubt);

}  // namespace mpibench::analysis::history
