#pragma once

#include "analysis/savings.hpp"
#include "report/page.hpp"

namespace mpibench::report {

/// "12%", "0.4%".
std::string format_share(double part, double whole);
/// How long the program ran, what of that was MPI, and what its scenario stands for.
std::vector<std::string> sentences(const profile::ProgramProfile& profile);

Page page_of(const profile::ProgramProfile& profile, const std::vector<analysis::Savings>& sites);
std::string as_json(const profile::ProgramProfile& profile,
                    const std::vector<analysis::Savings>& sites);

}  // namespace mpibench::report
