#pragma once

#include <string>

#include "analysis/advice/findings.hpp"
#include "report/page.hpp"

namespace mpibench::report {

/// The short answers, and with `details` all the rest after them.
Page page_of(const analysis::Advice& advice, bool details);
std::string as_json(const analysis::Advice& advice);

}  // namespace mpibench::report
