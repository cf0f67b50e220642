#pragma once

#include <string>
#include <vector>

#include "analysis/links/links.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const std::vector<analysis::Network>& networks);
std::string as_json(const std::vector<analysis::Network>& networks);

}  // namespace mpibench::report
