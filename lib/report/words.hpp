#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "analysis/change.hpp"
#include "report/table.hpp"
#include "support/size_labels.hpp"

namespace mpibench::report {

/// "+20.3%".
std::string format_change(double change);
/// "+15.1% to +25.0%", or nothing.
std::string format_interval(const analysis::Figure& figure);
/// "5%".
std::string format_percent(double fraction);
/// The first few, as "a, b, c and 4 more". An empty value is "(none)", which no setting is.
std::string format_values(std::vector<std::string> values, std::string_view separator = ", ");
/// "probe_line_ns went from 90.1 to 320, ...".
std::string format_probe_shifts(const std::vector<analysis::ProbeShift>& shifts);

/// What counts as a change, in a sentence.
std::string rule_of(const analysis::Criteria& criteria);
/// "measured with warnings: oversubscribed, unbound".
std::string caution_sentence(const std::set<std::string>& codes);
/// "its launches differ in binding (0 1; 2 3)".
std::string unlike_sentence(const results::Variations& variations);

/// "fields (types=[i8,f64], 2 ranks)". A name stands for the keys that all its series share.
std::string title(const results::SeriesKey& series);

constexpr auto right = Table::Align::right;
inline Table::Column verdict_column(std::string title) {
  return {std::move(title), Table::Align::left, true};
}
Cell size_cell(std::int64_t bytes, const SizeLabels& sizes);
Cell time_cell(double microseconds);
Cell change_cell(double change, bool adjusted = false);

constexpr auto mixed_tools_remark =
    "the times come from different tools: OSU and Intel give means, and a collective operation "
    "goes by its mean over the ranks";
constexpr auto adjusted_legend =
    "adj.: corrected for the change in the machine's own speed, so not the ratio of the two times.";

}  // namespace mpibench::report
