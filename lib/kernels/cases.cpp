#include "kernels/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace mpibench::kernels {
namespace {

using scenario::PlannedPoint;
using scenario::PlannedSeries;

/// The parameters that tell `one` from the other series of the same name.
std::string what_differs(const PlannedSeries& one,
                         const std::vector<const PlannedSeries*>& namesakes) {
  results::KeyComparison params;
  for (const PlannedSeries* other : namesakes) params.add(other->params.pairs());
  const results::Pairs own = params.distinctive(one.params.pairs());
  return own.empty() ? "" : results::format_pairs(own) + '/';
}

}  // namespace

std::vector<Case> read_cases(const scenario::Request& request) {
  scenario::Files files;
  scenario::Plan plan = make_plan(request, {system::Machine::even(2, 1)}, files);
  std::erase_if(plan.series,
                [](const PlannedSeries& one) { return one.experiment->name != "datatype"; });
  if (plan.series.empty()) {
    throw InputError(join(request.scenarios, ", ") + ": has no `datatype` benchmark");
  }
  std::map<std::pair<std::string, int64_t>, std::vector<const PlannedSeries*>> namesakes;
  for (const PlannedSeries& series : plan.series) {
    for (const PlannedPoint& point : series.points) {
      namesakes[{series.benchmark, point.bytes}].push_back(&series);
    }
  }
  std::vector<Case> cases;
  for (const PlannedSeries& series : plan.series) {
    for (const PlannedPoint& point : series.points) {
      const std::string differs = what_differs(series, namesakes[{series.benchmark, point.bytes}]);
      cases.push_back({fmt::format("{}/{}{}", printable(series.benchmark), differs, point.bytes),
                       experiments::read_ends(series.parameters, point.size)});
    }
  }
  return cases;
}

}  // namespace mpibench::kernels
