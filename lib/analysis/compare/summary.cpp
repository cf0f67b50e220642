#include <fmt/format.h>

#include <algorithm>

#include "analysis/change_text.hpp"
#include "analysis/compare/formats.hpp"
#include "support/text.hpp"

namespace mpibench::analysis::compare {
namespace {

std::string reason_for(const Comparison& comparison) {
  switch (comparison.doubt) {
    case Doubt::too_few_launches:
      return fmt::format(
          "Too few launches to decide: it needs {} launches a side, or {} baseline launches for "
          "one candidate launch.",
          comparison.launches_needed, launches_against_one);
    case Doubt::same_launches:
      return "Both sides are the same launches.";
    case Doubt::nothing_timed:
      return "No point has times on both sides.";
    case Doubt::machine_changed:
      return "Some times rose where the machine changed, and so few launches can't tell whether "
             "that lasts. Launch the candidate again; four launches can tell.";
    case Doubt::none:
      break;
  }
  return {};
}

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

}  // namespace

std::string summary(const Comparison& comparison) {
  switch (comparison.exit_code()) {
    case ExitCode::ok:
      return fmt::format("Passed: {}.", counts(comparison));
    case ExitCode::gate_failed:
      return fmt::format("Failed: {}.", counts(comparison));
    default:
      return fmt::format("Undecided: {}. {}", counts(comparison), reason_for(comparison));
  }
}

std::vector<std::string> notices(const Comparison& comparison) {
  std::vector<std::string> lines;
  if (!comparison.moved_probes.empty()) {
    lines.push_back(fmt::format(
        "Note that the machine changed: {}. Look at the binding, the nodes and other load. Raw "
        "figures include that change; adjusted ones estimate what is left without it.",
        format_probe_shifts(comparison.moved_probes)));
  }
  if (comparison.shared_launches > 0 && comparison.doubt != Doubt::same_launches) {
    lines.push_back(fmt::format("Given on both sides, and counted only where there are fewer: {}.",
                                plural(comparison.shared_launches, "launch")));
  }
  const auto untested =
      std::ranges::count_if(comparison.points, [](const Point& point) { return !point.p_value; });
  if (untested > 0 && comparison.doubt != Doubt::too_few_launches) {
    lines.push_back(
        fmt::format("Timed in too few launches for a verdict: {}.", plural(untested, "point")));
  }
  return lines;
}

}  // namespace mpibench::analysis::compare
