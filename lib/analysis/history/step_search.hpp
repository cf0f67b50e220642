#pragma once

#include <span>
#include <vector>

#include "analysis/history/history.hpp"

namespace mpibench::analysis::history {

/// A drift looks like wandering, so that can be allowed for only once the drifts are taken out.
enum class Wandering { ignored, allowed_for };

/// The steps in one point's timings, oldest first. `criteria` holds this point's share of the
/// false alarms.
std::vector<Step> find_steps(std::span<const Result> timings, const Criteria& criteria,
                             Wandering wandering);

/// Whether a change is surely beyond the threshold, and has at most this p-value, even though the
/// machine wanders. It does if the `residuals` around the change follow each other.
bool exceeds_wandering(stats::Shift change, std::span<const double> residuals, double threshold,
                       double p_value);

/// Whether a change at `split` came with one of the machine. Times don't follow the probes closely
/// enough for an adjusted figure to rule that out.
bool machine_may_explain(std::span<const Result> timings, size_t split);

}  // namespace mpibench::analysis::history
