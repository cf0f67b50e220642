#pragma once

#include <string>
#include <vector>

#include "analysis/compare/compare.hpp"
#include "report/page.hpp"

namespace mpibench::report {

using analysis::compare::Comparison;

/// Unless `all` is set, long lists of harmless points are cut short.
Page page_of(const Comparison& comparison, bool all);
/// One comparison, or one for each side of a race, with that side's name and summary.
struct NamedComparison {
  const Comparison& comparison;
  std::string side;
  std::string summary;
};
std::string as_junit(const std::vector<NamedComparison>& all);
std::string as_csv(const std::vector<NamedComparison>& all);
std::string as_junit(const Comparison& comparison);
std::string as_csv(const Comparison& comparison);
std::string as_json(const Comparison& comparison);

/// What precedes the summary: the sides' settings, the notices and the points.
void add_details(Page& page, const Comparison& comparison, bool all,
                 const std::array<std::string, 2>& names = {"baseline", "candidate"});
/// "1 regressed, 40 unchanged".
std::string counts(const Comparison& comparison);
/// Why it is undecided, what it covered, and how large a slowdown could hide. Each of these starts
/// with a space.
std::string limits(const Comparison& comparison);
/// "Passed", "Failed" or "Undecided".
const char* outcome_word(ExitCode code);
/// The outcome in a sentence or two.
std::string summary(const Comparison& comparison);
/// What a reader has to know before looking at the points, apart from the differences in settings.
std::vector<std::string> notices(const Comparison& comparison);

}  // namespace mpibench::report
