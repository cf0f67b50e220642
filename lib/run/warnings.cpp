#include "run/warnings.hpp"

#include <algorithm>

#include "run/build_info.hpp"
#include "support/text.hpp"

namespace mpibench::run {

std::vector<Warning> launch_warnings(const measure::Topology& topology) {
  std::vector<Warning> found;
  if (topology.oversubscribed) {
    found.push_back(warnings::oversubscribed);
  } else if (topology.unbound) {
    found.push_back(warnings::unbound);
  }
  if (!build_info.optimised) found.push_back(warnings::debug_build);
  return found;
}

bool has_warning(const results::Row& row, const Warning& warning) {
  return std::ranges::count(split(row.warnings, ';'), warning.code) > 0;
}

void add_warning(results::Row& row, const Warning& warning) {
  if (has_warning(row, warning)) return;
  row.warnings.append(row.warnings.empty() ? "" : ";").append(warning.code);
}

}  // namespace mpibench::run
