#pragma once

#include <string>

#include "analysis/advice/findings.hpp"
#include "results/row.hpp"

namespace mpibench::report {

/// A shell command that measures two rows of one series again. It needs no file, unless a
/// parameter was too long to be recorded.
std::string reproducing_command(const results::Row& a, const results::Row& b,
                                const results::Declared& declared);

/// A race of that measurement against itself under the setting that would explain the inversion.
/// Where no setting is known, it only repeats the launch.
std::string testing_command(const analysis::Inversion& inversion,
                            const results::Declared& declared);

/// The environment variables that may remove the inversion. Empty if its cause is unknown.
std::string setting_against(const analysis::Inversion& inversion);

}  // namespace mpibench::report
