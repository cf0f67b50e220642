#pragma once

#include <string>

#include "analysis/history/history.hpp"
#include "report/page.hpp"

namespace mpibench::report {

using analysis::history::History;

/// Unless `all` is set, an event with many steps shows only the largest.
Page page_of(const History& history, bool all);
std::string as_json(const History& history);

/// What was searched and found, in a sentence or two.
std::string summary(const History& history);
/// The outcome of `history --gate`, and what it covered.
std::string gate_summary(const History& history);

}  // namespace mpibench::report
