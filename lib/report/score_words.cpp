#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/scores.hpp"
#include "report/words.hpp"
#include "results/warnings.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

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

std::string label(const Part& part) {
  const auto& [params, bytes, method, ranks] = part;
  std::vector<std::string> words{method, params, format_bytes(bytes),
                                 ranks > 0 ? plural(ranks, "rank") : ""};
  std::erase(words, "");
  return join(words, " ");
}

std::string some_of(const std::set<std::string>& values) {
  Names sorted(values.begin(), values.end());
  std::ranges::sort(sorted, {}, natural_key);
  return format_values(sorted);
}

std::string keys_sentence(const Flag& flag) {
  Names parts;
  for (const Flag::Key& key : flag.keys) {
    parts.push_back(fmt::format(
        "{} has {} in place of {}{}", key.name, some_of(key.values), some_of(key.wanted),
        key.benchmarks.empty() ? "" : " (in " + some_of(key.benchmarks) + ')'));
  }
  return parts.empty() ? "" : ": " + format_values(parts, "; ");
}

std::string tool_names(const std::set<std::string>& tools) {
  Names names;
  for (const std::string& tool : tools)
    names.push_back(tool.empty()    ? "mpibench"
                    : tool == "osu" ? "OSU"
                    : tool == "imb" ? "IMB"
                                    : tool);
  return listed(names, "and");
}

/// Nothing for the flags that are about settings.
std::optional<std::string> audit_sentence(const Flag& flag) {
  switch (flag.kind) {
    case Flag::Kind::contradicts:
      return fmt::format(
          "the figures contradict each other in {} of {}; in the first, {} of launch {}, {}",
          flag.rows, plural(flag.of_rows, "row"), flag.row->key().label(), flag.row->run_id,
          flag.name);
    case Flag::Kind::copy:
      return fmt::format("copied figures: {} {} {}; copies within one system count as one launch",
                         some_of(flag.values), flag.values.size() == 1 ? "matches" : "match",
                         some_of(flag.wanted));
    case Flag::Kind::withheld:
      return fmt::format("only {} of {} planned launches are here: {}", flag.rows, flag.of_rows,
                         some_of(flag.values));
    case Flag::Kind::folders:
      return fmt::format("one system name in {} folders, which are pooled: {}", flag.values.size(),
                         some_of(flag.values));
    case Flag::Kind::tools:
      return fmt::format(
          "measured with {}{}; {}", tool_names(flag.values),
          flag.values == flag.wanted ? "" : ", others with " + tool_names(flag.wanted),
          mixed_tools_remark);
    case Flag::Kind::unrecorded:
      return "imported rows have no scenario_hash, so nothing shows how their tests were run" +
             (flag.values.empty()
                  ? ""
                  : "; " + format_values({flag.values.begin(), flag.values.end()}, "; "));
    default:
      return std::nullopt;
  }
}

std::string cause(const Shortfall& gap) {
  switch (gap.kind) {
    case Shortfall::Kind::missing_in_some:
      return fmt::format("missing in {} of {}", gap.lacking, plural(gap.due, "launch"));
    case Shortfall::Kind::other_settings: {
      const std::string params = gap.row->params.without_hosts().text();
      return "run with other settings: " + (params.empty() ? "the defaults" : params);
    }
    case Shortfall::Kind::other_team:
      return fmt::format(
          "run on {} and {}", plural(gap.row->ranks, "rank"),
          gap.row->nodes > 0 ? plural(gap.row->nodes, "node") : "nodes that are not recorded");
    case Shortfall::Kind::not_ok:
      return fmt::format("{}{}{}", name_of(gap.row->status), gap.row->note.empty() ? "" : ": ",
                         gap.row->note);
    case Shortfall::Kind::no_metric:
      return fmt::format("has no {}", gap.metric->column);
    default:
      return "missing";
  }
}

}  // namespace

std::string describe(const std::optional<Shortfall>& gap) {
  if (!gap) return {};
  return gap->part ? fmt::format("{} ({})", cause(*gap), label(*gap->part)) : cause(*gap);
}

std::string note_on(const LimitResult& limit) {
  if (limit.ruling == Ruling::too_close && !limit.figure->interval)
    return "one launch is too few to tell";
  Names where;
  if (limit.worst_part) where.push_back(label(*limit.worst_part));
  if (const results::Row* link = limit.worst_link)
    where.push_back(link->host_a + " - " + link->host_b);
  return where.empty() ? describe(limit.gap) : "the worst is " + join(where, ", ");
}

std::string sentence(const Flag& flag) {
  if (const auto words = audit_sentence(flag)) return *words;
  if (flag.kind == Flag::Kind::warning) {
    return fmt::format("warning {} on {} of {}", flag.name, flag.rows, plural(flag.of_rows, "row"));
  }
  if (flag.kind == Flag::Kind::untimed) {
    return fmt::format("{} of {} {} {}: {}", flag.rows, plural(flag.of_rows, "row"),
                       flag.rows == 1 ? "is" : "are", flag.name,
                       format_values({flag.values.begin(), flag.values.end()}));
  }
  const std::string where = flag.point.empty() ? "" : flag.point + ": ";
  if (flag.kind == Flag::Kind::varies) {
    return where + fmt::format("its launches {}differ in {}: {}",
                               flag.source ? "of " + *flag.source + ' ' : "", flag.name,
                               fmt::join(flag.values, ", "));
  }
  return where +
         fmt::format("{} is {}, but {} in {}", flag.name, fmt::join(flag.values, " or "),
                     fmt::join(flag.wanted, " or "), flag.source.value_or("the spec")) +
         keys_sentence(flag);
}

std::string_view name_of(Ruling ruling) {
  return std::array{"pass", "too_close", "fail"}[static_cast<size_t>(ruling)];
}

std::string describe(const LimitResult& limit) {
  return fmt::format("at {} {:.10g} {}", limit.key.starts_with("max") ? "most" : "least",
                     limit.bound, limit.unit);
}

std::string describe(const std::optional<Mean>& figure) {
  if (!figure) return "-";
  if (!figure->interval) return format_number(figure->value);
  return fmt::format("{} ({} to {})", format_number(figure->value),
                     format_number(figure->interval->low), format_number(figure->interval->high));
}

std::string describe(const Flag& flag) {
  return (flag.blocking ? "not comparable: " : "note: ") + sentence(flag);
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
  add("Too close to a limit to call", [](const SystemScore& s) {
    return s.count(Ruling::too_close) > 0 && s.count(Ruling::fail) == 0;
  });
  add("Limits missed", [](const SystemScore& s) { return s.count(Ruling::fail) > 0; });
  add("No score, because a point with a weight has no result", [](const SystemScore& s) {
    return std::ranges::any_of(s.points,
                               [](const PointScore& point) { return point.gap.has_value(); });
  });
  for (const auto& finding :
       {std::pair(Flag::Kind::contradicts, "No score, for rows that contradict themselves"),
        {Flag::Kind::copy, "Copied launches"},
        {Flag::Kind::withheld, "Planned launches missing"},
        {Flag::Kind::folders, "One name in several folders"}})
    add(finding.second, [&](const SystemScore& s) { return s.has(finding.first); });
  add("Wrong data or failures", [](const SystemScore& s) { return s.has(Flag::Kind::untimed); });
  add("Not run as specified", [](const SystemScore& s) { return s.blocked(); });
  return lines;
}

}  // namespace mpibench::report
