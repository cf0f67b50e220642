#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/score.hpp"
#include "support/page.hpp"

namespace mpibench::analysis {

std::string score_page(const Scores& scores, Page::Style style);
std::string score_csv(const Scores& scores);
std::string score_json(const Scores& scores);

// The wording that the formats share.

/// "pass", "too_close" or "fail".
std::string_view name_of(Ruling ruling);
/// "at most 2.00 µs".
std::string describe(const LimitResult& limit);
/// "1.52 (1.40 to 1.65)", or "-".
std::string describe(const std::optional<Figure>& figure);
std::string describe(const Flag& flag);
/// Who meets the limits, and whether the ranking is decided.
std::vector<std::string> conclusions(const Scores& scores);

}  // namespace mpibench::analysis
