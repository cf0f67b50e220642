#pragma once

#include "program/profile/profile.hpp"
#include "report/page.hpp"

namespace mpibench::report {

/// "12%", "0.4%".
std::string format_share(double part, double whole);

/// How long the program ran, split into computing, moving data and waiting.
std::string split_sentence(const profile::ProgramProfile& profile);
/// Which ranks the others wait for, and whether it pickles. Empty if nothing matters.
std::vector<std::string> causes(const profile::ProgramProfile& profile);
/// Both of those, and the call sites by their share.
void add_diagnosis(const profile::ProgramProfile& profile, Page& page);

/// What the scenario stands for, and what was not understood.
std::string coverage_sentence(const profile::ProgramProfile& profile);

}  // namespace mpibench::report
