#pragma once

#include <string>

#include "results/row.hpp"

namespace mpibench::report {

/// A shell command that measures two rows of one series again. It needs no file, unless a
/// parameter was too long to be recorded.
std::string reproducing_command(const results::Row& a, const results::Row& b);

}  // namespace mpibench::report
