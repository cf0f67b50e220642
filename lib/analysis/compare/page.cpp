#include <fmt/format.h>

#include "analysis/change_text.hpp"
#include "analysis/compare/formats.hpp"
#include "analysis/point_labels.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis::compare {
namespace {

constexpr auto right = Table::Align::right;

/// Counts off the harmless rows of a table, of which only the first few are shown.
class Allowance {
 public:
  explicit Allowance(bool all) : all_(all) {}

  bool take() { return all_ || ++taken_ <= most; }
  void report(Page& page) const {
    if (taken_ > most) page.paragraph(fmt::format("And {} more; --all lists them.", taken_ - most));
  }

 private:
  static constexpr size_t most = 20;
  bool all_;
  size_t taken_ = 0;
};

Table sides_table(const Comparison& comparison) {
  const Side &baseline = comparison.baseline, &candidate = comparison.candidate;
  Table table({{""}, {"baseline"}, {"candidate"}});
  for (const auto& [setting, before, after] : comparison.differences) {
    table.add_row({setting, format_values(before), format_values(after)});
  }
  if (baseline.tags != candidate.tags) {
    table.add_row({"tags", format_values(baseline.tags), format_values(candidate.tags)});
  }
  table.add_row(
      {"launches", std::to_string(baseline.launches), std::to_string(candidate.launches)});
  return table;
}

void add_gaps(Page& page, const Comparison& comparison, const PointLabels& labels, bool all) {
  Table table({{"status"}, {"point"}, {"size", right}, {"note"}});
  Allowance allowance(all);
  for (const Gap& gap : comparison.gaps) {
    if (!gap.fails_gate && !allowance.take()) continue;
    table.add_row({std::string(name_of(gap.kind)), labels.label(gap.key),
                   format_bytes(gap.key.bytes), gap.note});
  }
  page.table(table);
  allowance.report(page);
}

void add_points(Page& page, const Comparison& comparison, const PointLabels& labels, bool all) {
  const bool both_figures = comparison.machine_changed();
  std::vector<Table::Column> columns{{"verdict"}, {"point"}, {"size", right}};
  if (both_figures) columns.insert(columns.end(), {{"raw", right}, {"adjusted", right}});
  if (!both_figures) columns.push_back({"baseline", right});
  columns.insert(columns.end(), {{"change", right}, {"95% interval", right}});
  Table table(std::move(columns));
  Allowance allowance(all);
  for (const Point& point : comparison.points) {
    if (point.verdict >= Verdict::inconclusive && !allowance.take()) continue;
    std::vector<std::string> cells{std::string(name_of(point.verdict)), labels.label(point.key),
                                   format_bytes(point.key.bytes)};
    cells.push_back(both_figures ? format_change(point.raw.change)
                                 : format_time(point.baseline_us));
    if (both_figures) cells.push_back(point.adjusted ? format_change(point.adjusted->change) : "");
    cells.insert(cells.end(), {format_change(point.figure.change), format_interval(point.figure)});
    table.add_row(std::move(cells));
  }
  page.table(table);
  allowance.report(page);
}

}  // namespace

std::string as_page(const Comparison& comparison, Page::Style style, bool all) {
  PointLabels labels;
  for (const Point& point : comparison.points) labels.add(point.key);
  for (const Gap& gap : comparison.gaps) labels.add(gap.key);

  // A terminal shows the end of the output, and a web page its start.
  Page page(style);
  if (style == Page::Style::markdown) page.heading(summary(comparison));
  page.table(sides_table(comparison));
  for (const std::string& notice : notices(comparison)) page.paragraph(notice);
  add_gaps(page, comparison, labels, all);
  add_points(page, comparison, labels, all);
  page.paragraph(fmt::format(
      "A change counts if it is over {} and clear enough to keep false alarms at {} over all "
      "points. Each interval is for its point alone.",
      format_percent(comparison.criteria.threshold),
      format_percent(comparison.criteria.false_alarms)));
  if (style == Page::Style::terminal) page.heading(summary(comparison));
  return page.text();
}

}  // namespace mpibench::analysis::compare
