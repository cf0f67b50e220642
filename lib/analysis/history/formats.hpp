#pragma once

#include <string>

#include "analysis/history/history.hpp"
#include "support/page.hpp"

namespace mpibench::analysis::history {

/// Unless `all` is set, an event with many steps shows only the largest.
std::string as_page(const History& history, Page::Style style, bool all);
std::string as_json(const History& history);

/// What was searched and found, in a sentence or two.
std::string summary(const History& history);

}  // namespace mpibench::analysis::history
