#pragma once

#include <string>

#include "results/catalogue.hpp"
#include "results/row.hpp"

namespace mpibench::report {

/// A shell command that measures two rows of one series again. It needs no file, unless a
/// parameter was too long to be recorded.
std::string reproducing_command(const results::Row& a, const results::Row& b,
                                const results::Declared& declared);

/// The command that looks for settings under which this row is faster.
std::string tuning_command(const results::Row& slow, const results::Declared& declared);
std::string tuning_command(std::int64_t ranks, const std::string& program);

/// The command that times a program before and after a change of its code.
std::string confirming_command(std::int64_t ranks);

}  // namespace mpibench::report
