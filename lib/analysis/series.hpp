#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "results/row.hpp"

namespace mpibench::analysis {

/// The points of a benchmark that differ only in size.
struct SeriesKey {
  std::string benchmark;
  std::string experiment;
  std::string params;
  std::int64_t ranks = 0;

  std::strong_ordering operator<=>(const SeriesKey&) const = default;
};

SeriesKey series_of(const results::Row& row);

}  // namespace mpibench::analysis
