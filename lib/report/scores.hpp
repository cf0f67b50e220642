#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/score.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const analysis::Scores& scores);
std::string as_csv(const analysis::Scores& scores);
std::string as_json(const analysis::Scores& scores);

// The wording that the formats share.

/// "pass", "too_close" or "fail".
std::string_view name_of(analysis::Ruling ruling);
/// "at most 2.00 µs".
std::string describe(const analysis::LimitResult& limit);
/// "1.52 (1.40 to 1.65)", or "-".
std::string describe(const std::optional<analysis::Mean>& figure);
std::string sentence(const analysis::Flag& flag);
/// The same, after "note:" or "not comparable:".
std::string describe(const analysis::Flag& flag);
/// Who meets the limits, and whether the ranking is decided.
std::vector<std::string> conclusions(const analysis::Scores& scores);

/// Why there is no figure, or which measurement was the worst.
std::string note_on(const analysis::LimitResult& limit);
std::string describe(const std::optional<analysis::Shortfall>& gap);

}  // namespace mpibench::report
