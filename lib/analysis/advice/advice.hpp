#pragma once

#include <span>

#include "analysis/advice/findings.hpp"
#include "results/row.hpp"

namespace mpibench::analysis {

Advice advise(const Dataset& dataset);

}  // namespace mpibench::analysis
