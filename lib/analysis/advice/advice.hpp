#pragma once

#include <span>

#include "analysis/advice/findings.hpp"
#include "results/row.hpp"

namespace mpibench::analysis {

/// The rows have to outlive the result.
Advice advise(std::span<const results::Row> rows);

}  // namespace mpibench::analysis
