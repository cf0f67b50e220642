#pragma once

#include <string>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

std::string advice_terminal(const Advice& advice);
std::string advice_markdown(const Advice& advice);
/// docs/advice.md defines its keys.
std::string advice_json(const Advice& advice);

}  // namespace mpibench::analysis
