#pragma once

#include <string>
#include <vector>

#include "analysis/change.hpp"

// The words in which `compare` and `history` describe a change.
namespace mpibench::analysis {

/// "+20.3%".
std::string format_change(double change);
/// "+15.1% to +25.0%", or nothing.
std::string format_interval(const Figure& figure);
/// "5%".
std::string format_percent(double fraction);
/// The first few, as "a, b, c and 4 more". An empty value is "none".
std::string format_values(std::vector<std::string> values);
/// "probe_line_ns went from 90.1 to 320, ...".
std::string format_probe_shifts(const std::vector<ProbeShift>& shifts);

}  // namespace mpibench::analysis
