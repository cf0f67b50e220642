#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/score.hpp"
#include "report/page.hpp"

namespace mpibench::report {

Page page_of(const analysis::Scores& scores);
std::string as_csv(const analysis::Scores& scores);
std::string as_json(const analysis::Scores& scores);

std::string as_json(const std::vector<analysis::Scaling>& scalings);

// The wording that the formats share.

/// The systems that have a place in one of the rankings.
std::map<std::int64_t, const analysis::SystemScore*> by_rank(
    const analysis::Scores& scores,
    std::optional<analysis::Placing> analysis::SystemScore::*placing);
/// None, one or two.
std::vector<std::string> hosts_of(const results::Row& row);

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

/// Why there is no figure, or how many launches miss the limit and which is the worst.
std::string note_on(const analysis::LimitResult& limit);
std::string describe(const std::optional<analysis::Shortfall>& gap);
/// "n09-n10.txt:1 (n09 - n10), with 24.8 µs".
std::string describe(const analysis::LaunchFigure& launch, std::string_view unit);
std::string describe(const analysis::Strays& strays);
/// "2048 against 384 ranks", or nothing if the jobs are like the reference's.
std::string unlike_jobs(const analysis::PointScore& point);
std::string unlike_jobs(const analysis::SystemScore& system);
/// "32 to 256 nodes", or their ranks if the nodes are not recorded.
std::string describe(const std::set<analysis::JobSize>& jobs);
/// For a line that has a collapse.
std::string collapse_sentence(const analysis::Scaling& scaling,
                              const analysis::Scaling::Line& line);

}  // namespace mpibench::report
