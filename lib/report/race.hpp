#pragma once

#include <string>

#include "analysis/race.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const analysis::Race& race, bool all);
std::string as_json(const analysis::Race& race);
std::string as_csv(const analysis::Race& race);
std::string as_junit(const analysis::Race& race);

}  // namespace mpibench::report
