#pragma once

#include <span>
#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

// Another tool runs each test by itself, and gives no interval. So its times are not paired as
// ours are, and are compared by what their launches show.

bool is_imported(std::span<const Result> timings);
bool is_imported(const Contest& contest);

/// The time over the launches. A few launches have at least the spread that is usual among them.
stats::Estimate unpaired_time(std::span<const Result> timings);

/// The guidelines that compare one imported test with others, as allreduce with reduce and bcast.
std::vector<Violation> broken_across_tests(std::span<const Answer> answers);

}  // namespace mpibench::analysis
