#pragma once

#include <span>
#include <vector>

#include "analysis/analysis.hpp"
#include "stats/shift.hpp"

namespace mpibench::analysis {

/// Of the launches in which the probe ran.
std::vector<double> probe_readings(std::span<const Result> timings, size_t probe);

/// A probe may jump between levels that are a factor of two or more apart, as when the ranks' cores
/// share a cache in some launches only. For each such jump: 1 for the launches above it, else 0.
std::vector<stats::Covariate> jumps_of_state(std::span<const Result> timings);

/// Whether timings[split...] are mostly in another state than those before.
bool jumps_at(std::span<const Result> timings, size_t split);

/// Those in the most common state, which is a combination of such levels. Needs a launch.
std::vector<Result> in_usual_state(std::span<const Result> timings);

}  // namespace mpibench::analysis
