#pragma once

#include <string>
#include <vector>

#include "analysis/compare/compare.hpp"
#include "report/page.hpp"

namespace mpibench::report {

using analysis::compare::Comparison;

/// Unless `all` is set, long lists of harmless points are cut short.
Page page_of(const Comparison& comparison, bool all);
std::string as_junit(const Comparison& comparison);
std::string as_csv(const Comparison& comparison);
std::string as_json(const Comparison& comparison);

/// The outcome in a sentence or two.
std::string summary(const Comparison& comparison);
/// What a reader has to know before looking at the points, apart from the differences in settings.
std::vector<std::string> notices(const Comparison& comparison);

}  // namespace mpibench::report
