#pragma once

#include <string>

#include "scenario/plan.hpp"

namespace mpibench::scenario {

/// Whether a name holds a match of a user's regular expression. Making it and calling it throw an
/// InputError that names the flag, if the expression is wrong, too long or too slow.
using NameMatcher = std::function<bool(const std::string&)>;
NameMatcher matcher_for(const std::string& flag, const std::string& pattern);

/// Keeps the methods whose "benchmark/method" holds a match of this regular expression. Throws
/// InputError if none does.
void apply_filter(const std::string& filter, Plan& plan);

}  // namespace mpibench::scenario
