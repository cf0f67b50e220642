#pragma once

#include <vector>

#include "analysis/advice/findings.hpp"

namespace mpibench::analysis {

/// The self-consistent performance guidelines (Träff, Gropp and Thakur; Hunold and Carpen-Amarie)
/// that a series shows to be broken by more than 10%, in every launch.
std::vector<Violation> broken_guidelines(const Contest& contest);

}  // namespace mpibench::analysis
