#pragma once

#include "results/dataset.hpp"
#include "results/settings.hpp"

namespace mpibench::analysis {

// Analysis takes a Dataset, and gives findings. Putting them into words is left to lib/report.

using results::Dataset;
using results::Difference;
using results::Launch;
using results::Point;
using results::probe_names;
using results::Result;
using results::RowRefs;
using results::SeriesKey;
using results::SiteKey;
using results::Track;

}  // namespace mpibench::analysis
