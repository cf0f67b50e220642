#pragma once

#include <set>
#include <string>

#include "results/row.hpp"

namespace mpibench::analysis {

/// The codes of a row's warnings, but for `not_converged`, which only widens its intervals.
std::set<std::string> cautions_of(const results::Row& row);

/// "measured with warnings: oversubscribed, unbound".
std::string caution_sentence(const std::set<std::string>& codes);

}  // namespace mpibench::analysis
