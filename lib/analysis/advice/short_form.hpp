#pragma once

#include <span>
#include <string>

#include "results/row.hpp"

namespace mpibench::analysis {

/// The few lines that end a run. Empty where no benchmark has a choice of methods.
std::string short_advice(std::span<const results::Row> rows);

}  // namespace mpibench::analysis
