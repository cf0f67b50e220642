#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/findings.hpp"
#include "report/page.hpp"

namespace mpibench::report {

// The advice for a newcomer: a line or two for each comparison.

/// "several messages (multi_isend)": what the sentences compare with.
std::string base_words(const analysis::Answer& answer);
/// Empty where there is no choice of methods.
std::vector<std::string> short_sentences(const analysis::Answer& answer);

/// What to try before any change of code, if a slow path in the library explains wins at the site.
struct SlowPath {
  std::string text, command;
};
std::optional<SlowPath> slow_path_at(const analysis::Advice& advice, const results::SiteKey& site);
/// Nothing if no change of code is advised.
std::optional<std::string> command_to_confirm(const analysis::Advice& advice);

/// Has no blocks where no benchmark has a choice of methods or values.
Page short_page_of(const analysis::Advice& advice, size_t most_answers = SIZE_MAX);

}  // namespace mpibench::report
