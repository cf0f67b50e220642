#pragma once

#include <string>
#include <vector>

#include "run/rows.hpp"

namespace mpibench::run {

/// A series with its rows, in any order.
struct Finished {
  const scenario::PlannedSeries* series;
  Rows rows;
};

/// One benchmark's results for a terminal of 100 columns: a line for each point, with the methods
/// side by side.
std::string benchmark_table(const std::vector<Finished>& benchmark);

/// What the tables' marks mean.
std::string table_legend();

}  // namespace mpibench::run
