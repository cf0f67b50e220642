#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/score/formats.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {
namespace {

using Names = std::vector<std::string>;

template <class Condition>
Names names_where(const Scores& scores, Condition condition) {
  Names names;
  for (const SystemScore& system : scores.systems) {
    if (condition(system)) names.push_back(system.name);
  }
  return names;
}

std::string ranking_sentence(const Scores& scores) {
  if (scores.decided == true) {
    const Names order = names_where(scores, [](const SystemScore& s) { return !!s.rank; });
    return "The ranking is decided: " + join(order, ", then ") + ".";
  }
  Names reasons;
  for (const SystemScore& system : scores.systems) {
    if (!system.rank) continue;
    if (!system.clear_lead) reasons.push_back(system.name + " is not clearly ahead of those below");
    if (system.blocked()) reasons.push_back(system.name + " is not comparable");
  }
  const bool too_close = std::ranges::any_of(
      scores.systems, [](const SystemScore& s) { return s.rank && !s.clear_lead; });
  return fmt::format("The ranking is not decided: {}.{}", join(reasons, "; "),
                     too_close ? " More launches narrow the intervals." : "");
}

}  // namespace

std::string_view name_of(Ruling ruling) {
  return std::array{"pass", "too_close", "fail"}[static_cast<size_t>(ruling)];
}

std::string describe(const LimitResult& limit) {
  return fmt::format("at {} {:.10g} {}", limit.key.starts_with("max") ? "most" : "least",
                     limit.bound, limit.unit);
}

std::string describe(const std::optional<Figure>& figure) {
  if (!figure) return "-";
  if (!figure->interval) return format_number(figure->value);
  return fmt::format("{} ({} to {})", format_number(figure->value),
                     format_number(figure->interval->low), format_number(figure->interval->high));
}

std::string describe(const Flag& flag) {
  return (flag.blocking ? "not comparable: " : "note: ") + flag.text;
}

std::vector<std::string> conclusions(const Scores& scores) {
  Names lines;
  const auto add = [&](const char* label, auto condition) {
    const Names names = names_where(scores, condition);
    if (!names.empty()) lines.push_back(fmt::format("{}: {}.", label, listed(names, "and")));
  };
  if (scores.decided) lines.push_back(ranking_sentence(scores));
  add("All limits met", [](const SystemScore& s) {
    return !s.limits.empty() && s.count(Ruling::pass) == std::ssize(s.limits) && !s.blocked();
  });
  add("Too close to call", [](const SystemScore& s) {
    return s.count(Ruling::too_close) > 0 && s.count(Ruling::fail) == 0;
  });
  add("Limits missed", [](const SystemScore& s) { return s.count(Ruling::fail) > 0; });
  add("No score, for lack of a weighted point",
      [](const SystemScore& s) { return !s.points.empty() && !s.score; });
  add("Not run as specified", [](const SystemScore& s) { return s.blocked(); });
  return lines;
}

}  // namespace mpibench::analysis
