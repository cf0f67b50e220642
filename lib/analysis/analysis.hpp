#pragma once

#include "results/dataset.hpp"

namespace mpibench::analysis {

// Analysis takes a Dataset, and gives findings. Putting them into words is left to lib/report.

using results::Dataset;
using results::Launch;
using results::Point;
using results::probe_names;
using results::Result;
using results::RowRefs;
using results::SeriesKey;
using results::SiteKey;
using results::Track;

}  // namespace mpibench::analysis
