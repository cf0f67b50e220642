#include "analysis/series.hpp"

namespace mpibench::analysis {

SeriesKey series_of(const results::Row& row) {
  return {row.benchmark, row.experiment, row.params, row.ranks};
}

}  // namespace mpibench::analysis
