#pragma once

#include <string>

#include "analysis/tuning.hpp"
#include "report/page.hpp"

namespace mpibench::report {

/// "With these 2 settings, app takes 38% less time (35 to 41%)."
std::string answer_of(const analysis::Tuning& tuning);
/// "38% less time (35 to 41%)".
std::string effect_words(const analysis::Tuning::Effect& effect);
Page page_of(const analysis::Tuning& tuning);

std::string as_json(const analysis::Tuning& tuning);
/// Reads the tune.json in a folder of `tune`. Throws InputError.
analysis::Tuning read_tuning(const std::string& folder);

}  // namespace mpibench::report
