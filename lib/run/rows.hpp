#pragma once

#include <string>
#include <vector>

#include "measure/point.hpp"
#include "results/row.hpp"
#include "run/team_result.hpp"
#include "scenario/plan.hpp"

namespace mpibench::run {

using Rows = std::vector<results::Row>;

/// A row for each method of the series, with the launch's columns and the point's key.
Rows blank_rows(const results::Row& launch, const scenario::PlannedSeries& series,
                std::int64_t bytes);

/// Turns a team's samples into times, ratios and verdicts. The rows and outcomes correspond.
void fill_rows(Rows& rows, const TeamResult& result, const scenario::PlannedSeries& series);

/// Stands for the row's point in the journal. All teams at one size are one point.
std::string point_id(const results::RowKey& row);
inline std::string point_id(const results::Row& row) { return point_id(row.key()); }
/// "benchmark 'particles' (types=[i8,f64]), size 4 KiB".
std::string describe_point(const results::Row& row);

/// For a race: what `results::read_turns` reads.
std::string turn_lines(const Rows& rows, const measure::Measurement& measurement);

std::string samples_header();
std::string sample_lines(const Rows& rows, const measure::Measurement& measurement);

}  // namespace mpibench::run
