#pragma once

#include <string>

#include "analysis/advice/findings.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const analysis::Advice& advice);
/// The few lines that end a run. Empty where no benchmark has a choice of methods.
Page short_page_of(analysis::Advice advice);
std::string as_json(const analysis::Advice& advice);

}  // namespace mpibench::report
