#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/point_labels.hpp"
#include "report/words.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using namespace analysis::compare;

std::string reason_for(const Comparison& comparison) {
  switch (comparison.doubt) {
    case Doubt::too_few_launches:
      if (comparison.paired)
        return fmt::format("Too few sets to decide: it needs {}.", comparison.launches_needed);
      return fmt::format(
          "Too few launches to decide: it needs {} launches a side, or {} baseline launches for "
          "one candidate launch.",
          comparison.launches_needed, launches_against_one);
    case Doubt::same_launches:
      return "Both sides are the same launches.";
    case Doubt::nothing_timed:
      return "No point has times on both sides.";
    case Doubt::machine_changed:
      if (comparison.goes_by_sessions()) {
        return "Some times rose with the machine in a state that the baseline never met. If that "
               "lasts, look at the binding and the nodes. If it comes and goes, add these launches "
               "to the baseline.";
      }
      return "Some times rose where the machine changed, and so few launches can't tell whether "
             "that lasts. Launch the candidate again; four launches can tell.";
    case Doubt::untested_change:
      return "A point changed by over 50%, and has too few launches for a verdict.";
    case Doubt::thread_levels:
      return "The launches differ in their thread level, which changes the times. Measure the "
             "baseline again, or give the candidate the baseline's --thread-level. To compare the "
             "levels themselves, use `race` or `ab`.";
    case Doubt::idle_settings: {
      std::vector<std::string> settings;
      for (const auto& idle : comparison.candidate.idle_settings) settings.push_back(idle.setting);
      return fmt::format("{} did not take effect, and so went untested.", listed(settings, "and"));
    }
    case Doubt::disturbed:
      return "Some times changed while another process was using the cores. Launch again on idle "
             "cores.";
    case Doubt::side_changed:
      return "A side's settings or library changed when the race was resumed. Run a new race.";
    case Doubt::cut_short:       // a race says it, whatever its outcome
    case Doubt::missing_points:  // coverage() says it
    case Doubt::none:
      break;
  }
  return {};
}

/// How many of the baseline's points were tested, and what became of the lost ones.
std::string coverage(const Comparison& comparison) {
  const size_t tested = comparison.tested_points(), all = comparison.baseline_points;
  std::string text =
      fmt::format(" The gate covered {} of the baseline's {}.", tested, plural(all, "point"));
  size_t lost = 0, failing = 0;
  for (const Gap& gap : comparison.gaps) {
    lost += gap.is_lost() ? 1 : 0;
    failing += gap.is_lost() && gap.fails_gate ? 1 : 0;
  }
  if (failing > 0) {
    text += fmt::format(" It can't pass with {} skipped or missing, unless you give --allow-lost.",
                        plural(failing, "point"));
  } else if (lost > 0 && comparison.criteria.allow_lost) {
    text += fmt::format(" --allow-lost accepted the loss of {}.", plural(lost, "point"));
  }
  return text;
}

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

Table sides_table(const Comparison& comparison, const std::array<std::string, 2>& names) {
  const SideSummary &baseline = comparison.baseline, &candidate = comparison.candidate;
  Table table({{""}, {names[0]}, {names[1]}});
  for (const auto& [setting, before, after] : comparison.differences) {
    table.add_row({setting, format_values(before), format_values(after)});
  }
  if (baseline.tags != candidate.tags) {
    table.add_row({"tags", format_values(baseline.tags), format_values(candidate.tags)});
  }
  table.add_row(
      {"launches", std::to_string(baseline.launches), std::to_string(candidate.launches)});
  if (comparison.goes_by_sessions()) {
    table.add_row({"sessions of launches in a row", std::to_string(baseline.sessions.size()),
                   std::to_string(candidate.sessions.size())});
  }
  return table;
}

void add_gaps(Page& page, const Comparison& comparison, const PointLabels& labels, bool all) {
  Table table({verdict_column("status"), {"point"}, {"size", right}, {"note"}});
  Allowance allowance(all);
  for (const Gap& gap : comparison.gaps) {
    if ((gap.is_lost() || !gap.fails_gate) && !allowance.take()) continue;
    table.add_row(
        {std::string(name_of(gap.kind)), labels.label(gap.key), labels.size(gap.key), gap.note},
        &gap.key.benchmark);
  }
  page.table(std::move(table));
  allowance.report(page);
}

void add_points(Page& page, const Comparison& comparison, const PointLabels& labels, bool all) {
  const bool both_figures = comparison.machine_changed() && !comparison.paired;
  std::vector<Table::Column> columns{verdict_column("verdict"), {"point"}, {"size", right}};
  if (both_figures) columns.insert(columns.end(), {{"raw", right}, {"adjusted", right}});
  if (!both_figures) columns.push_back({"baseline", right});
  columns.insert(columns.end(), {{"change", right}, {"95% interval", right}});
  Table table(std::move(columns));
  Allowance allowance(all);
  bool any_adjusted = false;
  for (const Finding& point : comparison.points) {
    if (point.verdict >= Verdict::inconclusive && !allowance.take()) continue;
    std::vector<Cell> cells{std::string(name_of(point.verdict)), labels.label(point.key),
                            labels.size(point.key)};
    cells.push_back(both_figures ? change_cell(point.raw.change) : time_cell(point.baseline_us));
    if (both_figures)
      cells.push_back(point.adjusted ? change_cell(point.adjusted->change) : Cell());
    cells.insert(cells.end(), {change_cell(point.figure.change, point.is_adjusted),
                               format_interval(point.figure)});
    any_adjusted |= point.is_adjusted;
    table.add_row(std::move(cells), &point.key.benchmark);
  }
  page.table(std::move(table));
  allowance.report(page);
  if (any_adjusted) page.paragraph(adjusted_legend);
}

}  // namespace

std::string counts(const Comparison& comparison) {
  std::vector<std::string> parts;
  const auto add = [&](size_t count, auto kind) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(kind)));
  };
  using enum Verdict;
  for (const Verdict verdict : {regressed, improved, unchanged, inconclusive}) {
    add(comparison.count(verdict), verdict);
  }
  using enum Gap::Kind;
  for (const Gap::Kind kind : {invalid, failed, skipped, missing, added}) {
    add(std::ranges::count(comparison.gaps, kind, &Gap::kind), kind);
  }
  return parts.empty() ? "no points" : join(parts, ", ");
}

std::string limits(const Comparison& comparison) {
  std::string text = comparison.exit_code() == ExitCode::undecided ? reason_for(comparison) : "";
  if (!text.empty()) text.insert(0, " ");
  if (comparison.doubt == Doubt::thread_levels) return text;
  text += coverage(comparison);
  const auto [typical, worst] = comparison.blind_spots();
  if (worst == nullptr) return text;
  if (*worst->figure.high <= 0) return text + " No other slowdown could hide.";
  const auto bound = [](const Finding* point) {
    return format_change(std::max(*point->figure.high, 0.0));
  };
  SizeLabels size;
  size.add(worst->key.bytes, worst->asked_bytes);
  const std::string place =
      fmt::format("{}/{} at {}", worst->key.benchmark, worst->key.method, size(worst->key.bytes));
  if (typical == worst)
    return text + fmt::format(" A slowdown could still hide: up to {} in {}.", bound(worst), place);
  return text +
         fmt::format(" A slowdown could still hide: up to {} at a typical point, and {} in {}.",
                     bound(typical), bound(worst), place);
}

const char* outcome_word(ExitCode code) {
  return code == ExitCode::ok ? "Passed" : code == ExitCode::gate_failed ? "Failed" : "Undecided";
}

std::string summary(const Comparison& comparison) {
  return fmt::format("{}: {}.{}", outcome_word(comparison.exit_code()), counts(comparison),
                     limits(comparison));
}

std::vector<std::string> notices(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const auto& [setting, cause] : comparison.baseline.idle_settings)
    lines.push_back(fmt::format("In the baseline, {} did not take effect: {}.", setting, cause));
  for (const auto& [setting, cause] : comparison.candidate.idle_settings)
    lines.push_back(fmt::format("{} did not take effect: {}.", setting, cause));
  if (!comparison.moved_probes.empty() && comparison.paired) {
    lines.push_back(
        fmt::format("Note that the machine probes differ between the sides: {}. Look at their "
                    "binding and nodes.",
                    format_probe_shifts(comparison.moved_probes)));
  } else if (!comparison.moved_probes.empty()) {
    lines.push_back(fmt::format(
        "Note that the machine changed: {}. Look at the binding, the nodes and other load. Raw "
        "figures include that change; adjusted ones estimate what is left without it.",
        format_probe_shifts(comparison.moved_probes)));
  }
  if (comparison.has_too_few_sessions() && comparison.doubt != Doubt::same_launches &&
      !comparison.paired && comparison.tested_points() > 0) {
    lines.push_back(fmt::format(
        "The sides were launched at different times, in too few sessions to show how the machine "
        "varies from one to the next. So false alarms may be more frequent than {}. `ab` avoids "
        "that, and so does a baseline from {} nights or more.",
        format_percent(comparison.criteria.false_alarms), fewest_sessions));
  }
  if (comparison.mixed_tools) lines.push_back(fmt::format("Note that {}.", mixed_tools_remark));
  const auto has = [&](Gap::Kind kind) {
    return std::ranges::count(comparison.gaps, kind, &Gap::kind) > 0;
  };
  if (has(Gap::Kind::missing) && has(Gap::Kind::added) && !comparison.mixed_tools &&
      std::ranges::count(comparison.differences, "version", &Difference::setting) > 0)
    lines.push_back(
        fmt::format("The sides are of different versions, and {}.", other_defaults_remedy));
  if (comparison.shared_launches > 0 && comparison.doubt != Doubt::same_launches) {
    lines.push_back(
        fmt::format("Given as both baseline and candidate, and counted only for the side with "
                    "fewer launches: {}.",
                    plural(comparison.shared_launches, "launch")));
  }
  const size_t untested = comparison.points.size() - comparison.tested_points();
  if (untested > 0 && comparison.doubt != Doubt::too_few_launches) {
    lines.push_back(
        fmt::format("Timed in too few launches for a verdict: {}.", plural(untested, "point")));
  }
  const auto strayed = std::ranges::count_if(comparison.points,
                                             [](const Finding& point) { return point.strays > 0; });
  if (strayed > 0) {
    lines.push_back(fmt::format(
        "At {}, a launch or two lay far from the others and were left out as strays. A fault "
        "that rare does not show in the verdicts.",
        plural(strayed, "point")));
  }
  return lines;
}

void add_details(Page& page, const Comparison& comparison, bool all,
                 const std::array<std::string, 2>& names) {
  PointLabels labels;
  for (const Finding& point : comparison.points) labels.add(point.key, point.asked_bytes);
  for (const Gap& gap : comparison.gaps) labels.add(gap.key, gap.asked_bytes);

  page.table(sides_table(comparison, names));
  for (const std::string& notice : notices(comparison)) page.paragraph(notice);
  add_gaps(page, comparison, labels, all);
  add_points(page, comparison, labels, all);
}

Page page_of(const Comparison& comparison, bool all) {
  Page page;
  page.outcome(summary(comparison));
  add_details(page, comparison, all);
  page.paragraph(rule_of(comparison.criteria));
  return page;
}

}  // namespace mpibench::report
