#pragma once

#include <array>
#include <map>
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
  results::Catalogue methods;
  results::Pairs descriptions;
};

Page page_of(const Overview& overview);
std::string as_json(const Overview& overview);

}  // namespace mpibench::report
