#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/page.hpp"
#include "results/dataset.hpp"

namespace mpibench::report {

/// What `table` shows: every series' times over its launches, and what to know before trusting
/// them.
struct Overview {
  std::vector<results::Launch> launches;
  std::vector<results::Site> sites;
  const results::Catalogue& catalogue;
  results::Pairs descriptions;
};

/// An overview of the benchmarks whose names `is_wanted` accepts.
Overview overview_of(const results::Dataset& dataset,
                     const std::function<bool(const std::string&)>& is_wanted);

Page page_of(const Overview& overview);
std::string as_json(const Overview& overview);

}  // namespace mpibench::report
