#include "microbench/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace mpibench::microbench {
namespace {

using scenario::PlannedPoint;
using scenario::Series;

/// The parameters of `one` that not all of its namesakes share.
std::string what_differs(const Series& one, const std::vector<const Series*>& namesakes) {
  results::Pairs own = results::parse_pairs(one.params);
  std::erase_if(own, [&](const auto& pair) {
    return std::ranges::all_of(namesakes, [&](const Series* other) {
      return results::parse_pairs(other->params)[pair.first] == pair.second;
    });
  });
  return own.empty() ? "" : results::format_pairs(own) + '/';
}

}  // namespace

std::vector<Case> read_cases(const scenario::Request& request) {
  scenario::Files files;
  scenario::Plan plan = make_plan(request, {system::Machine::even(2, 1)}, files);
  std::erase_if(plan.series, [](const Series& one) { return one.experiment->name != "datatype"; });
  if (plan.series.empty()) {
    throw InputError(join(request.scenarios, ", ") + ": has no `datatype` benchmark");
  }
  std::map<std::pair<std::string, int64_t>, std::vector<const Series*>> namesakes;
  for (const Series& series : plan.series) {
    for (const PlannedPoint& point : series.points) {
      namesakes[{series.benchmark, point.bytes}].push_back(&series);
    }
  }
  std::vector<Case> cases;
  for (const Series& series : plan.series) {
    for (const PlannedPoint& point : series.points) {
      const std::string differs = what_differs(series, namesakes[{series.benchmark, point.bytes}]);
      cases.push_back({fmt::format("{}/{}{}", printable(series.benchmark), differs, point.bytes),
                       experiments::read_ends(series.parameters, point.size)});
    }
  }
  return cases;
}

}  // namespace mpibench::microbench
