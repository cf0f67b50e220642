#pragma once

#include "analysis/savings.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const profile::ProgramProfile& profile, const std::vector<analysis::Savings>& sites);
std::string as_json(const profile::ProgramProfile& profile,
                    const std::vector<analysis::Savings>& sites);

}  // namespace mpibench::report
