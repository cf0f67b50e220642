#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/advice_words.hpp"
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

std::string ranking_sentence(const Scores& scores, bool decided,
                             std::optional<Placing> SystemScore::*placing) {
  Names order, reasons;
  bool too_close = false;
  for (const auto& [rank, system] : by_rank(scores, placing)) {
    order.push_back(system->name);
    if (!(system->*placing)->clear_lead) {
      reasons.push_back(system->name + " is not clearly ahead of those below");
      too_close = true;
    }
    if (system->blocked()) reasons.push_back(system->name + " is not comparable");
  }
  if (decided) return "is decided: " + join(order, ", then ") + ".";
  return fmt::format("is not decided: {}.{}", join(reasons, "; "),
                     too_close ? " More launches narrow the intervals." : "");
}

std::string label(const Part& part) {
  Names words{part.method, part.params,
              part.bytes == Part::any_size ? "" : format_bytes(part.bytes),
              part.job == JobSize() ? "" : "on " + describe(std::set{part.job})};
  std::erase(words, "");
  return words.empty() ? "the defaults" : join(words, " ");
}

/// "job.out:12 (8 B, n1 - n2)". `what` is the first of the details.
std::string place_of(const LaunchFigure& launch, const std::string& what) {
  const results::Row& row = *launch.row;
  std::string file = launch.file;
  if (row.source_line && !row.source.empty()) file += fmt::format(":{}", *row.source_line);
  Names details{what, join(hosts_of(row), " - "),
                row.source.empty() && !file.empty() ? "launch " + row.run_id : ""};
  std::erase(details, "");
  return (file.empty() ? "launch " + row.run_id : file) +
         (details.empty() ? "" : " (" + join(details, ", ") + ')');
}

std::string how_it_lacks(const Unfinished& run) {
  const results::Row& row = *run.edge.row;
  switch (run.kind) {
    case Unfinished::Kind::failed:
      return "failed: " + row.note;
    case Unfinished::Kind::ends_before:
      return "ends at " + format_bytes(row.bytes) + (row.ok() ? "" : ", where " + row.note);
    case Unfinished::Kind::starts_after:
      return "starts at " + format_bytes(row.bytes);
    case Unfinished::Kind::too_few_ranks:
      return fmt::format("ends before it gets to all {} ranks", row.world_ranks);
    default:
      return "skips a size that is asked for";
  }
}

std::string unfinished_sentence(const Shortfall& gap) {
  Names runs;
  for (const Unfinished& run : gap.runs) {
    const results::Row& row = *run.edge.row;
    const std::string job =
        row.host_a.empty() ? "on " + describe(std::set{JobSize{row.nodes, row.ranks}}) : "";
    runs.push_back(place_of(run.edge, job) + ' ' + how_it_lacks(run));
  }
  return fmt::format(
      "missing in {0} of {1}: {2}. Have {3} repeated; or, if {4} not meant to measure this, remove "
      "{5} and import again",
      gap.lacking, plural(gap.due, "launch"), format_values(runs, "; "),
      runs.size() == 1 ? "that run" : "those runs", runs.size() == 1 ? "it was" : "they were",
      runs.size() == 1 ? "its output" : "their output");
}

std::set<std::int64_t> counts_of(const std::set<JobSize>& jobs, std::int64_t JobSize::*count) {
  std::set<std::int64_t> counts;
  for (const JobSize& job : jobs) counts.insert(job.*count);
  return counts;
}

/// "16", or "2 to 64".
std::string span_of(const std::set<std::int64_t>& counts) {
  return from_to(std::to_string(*counts.begin()), std::to_string(*counts.rbegin()));
}

std::string either_of(const std::set<std::string>& values, std::string_view separator = " or ") {
  Names sorted(values.begin(), values.end());
  std::ranges::sort(sorted, {}, natural_key);
  return join(sorted, separator);
}

std::string at_fault(const Shortfall& gap) {
  Names files(gap.files.begin(), gap.files.end());
  std::erase(files, "");
  if (files.empty()) return "";
  if (gap.kind == Shortfall::Kind::not_ok) return ", in " + files.front();
  return fmt::format("; finish {} with --resume, or remove {}", listed(files, "and"),
                     files.size() == 1 ? "that file" : "those files");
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
      return fmt::format("copied launches: {} {} {}; copies within one system count as one launch",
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
    case Flag::Kind::disagreement:
      return fmt::format(
          "{} is left out of every score: the tools disagree on it, because {}. Measure it with "
          "one tool everywhere, or give it weight = 0",
          flag.point, flag.name);
    case Flag::Kind::unrecorded:
      return flag.values.empty()
                 ? "imported rows have no scenario_hash, so nothing shows how their tests were run"
                 : format_values({flag.values.begin(), flag.values.end()}, "; ");
    default:
      return std::nullopt;
  }
}

std::string cause(const Shortfall& gap) {
  switch (gap.kind) {
    case Shortfall::Kind::missing_in_some:
      return fmt::format("missing in {} of {}", gap.lacking, plural(gap.due, "launch"));
    case Shortfall::Kind::unfinished:
      return unfinished_sentence(gap);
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

std::map<std::int64_t, const SystemScore*> by_rank(const Scores& scores,
                                                   std::optional<Placing> SystemScore::*placing) {
  std::map<std::int64_t, const SystemScore*> ranked;
  for (const SystemScore& system : scores.systems) {
    if (system.*placing) ranked[(system.*placing)->rank] = &system;
  }
  return ranked;
}

std::vector<std::string> hosts_of(const results::Row& row) {
  Names hosts{row.host_a, row.host_b};
  std::erase(hosts, "");
  return hosts;
}

std::string describe(const std::optional<Shortfall>& gap) {
  if (!gap) return {};
  return cause(*gap) + (gap->part ? " (" + label(*gap->part) + ')' : "") + at_fault(*gap);
}

std::string describe(const LaunchFigure& launch, std::string_view unit) {
  return fmt::format("{} with {} {}", place_of(launch, launch.part ? label(*launch.part) : ""),
                     format_number(launch.value), unit);
}

std::string describe(const Strays& strays) {
  Names named;
  for (const auto& [figure, usual] : strays.launches) {
    named.push_back(fmt::format("{} in place of {}", describe(figure, strays.metric->unit),
                                format_number(usual)));
  }
  return fmt::format("{} of {} {} out from the others: {}", named.size(),
                     plural(strays.of_launches, "launch"), named.size() == 1 ? "stands" : "stand",
                     format_values(named, "; "));
}

std::string describe(const std::set<JobSize>& jobs) {
  if (jobs.empty()) return "";
  const bool by_nodes = jobs.begin()->nodes > 0;
  const auto counts = counts_of(jobs, by_nodes ? &JobSize::nodes : &JobSize::ranks);
  return span_of(counts) + (by_nodes ? " node" : " rank") + (*counts.rbegin() == 1 ? "" : "s");
}

std::string unlike_jobs(const PointScore& point) {
  if (point.unlike_jobs.empty()) return "";
  Names parts;
  for (const auto& [count, noun] :
       {std::pair(&JobSize::ranks, "ranks"), {&JobSize::nodes, "nodes"}}) {
    const auto own = counts_of(point.jobs, count), usual = counts_of(point.unlike_jobs, count);
    if (own != usual && !own.contains(0) && !usual.contains(0))
      parts.push_back(fmt::format("{} against {} {}", span_of(own), span_of(usual), noun));
  }
  return join(parts, " on ");
}

std::string unlike_jobs(const SystemScore& system) {
  Names texts;
  for (const PointScore& point : system.points) {
    const std::string text = unlike_jobs(point);
    if (!text.empty() && std::ranges::count(texts, text) == 0) texts.push_back(text);
  }
  return join(texts, "; ");
}

std::string collapse_sentence(const Scaling& scaling, const Scaling::Line& line) {
  const auto& [from, to] = *line.collapse;
  const char* noun = scaling.by_nodes ? "node" : "rank";
  return fmt::format("Scaling collapses on {}: {} goes from {} {} on {} to {} on {}.", line.name,
                     scaling.test, format_number(from.value), scaling.metric->unit,
                     plural(scaling.count(from.job), noun), format_number(to.value),
                     scaling.count(to.job));
}

std::string note_on(const LimitResult& limit) {
  if (!limit.worst) return describe(limit.gap);
  const std::string worst = "the worst is " + describe(*limit.worst, limit.unit);
  if (limit.misses > 0) {
    const std::string links = limit.links > 0 ? fmt::format(", on {} of {}", limit.missed_links,
                                                            plural(limit.links, "link"))
                                              : "";
    return fmt::format("{} of {} {} the limit{}{}; {}", limit.misses,
                       plural(limit.launches, "launch"), limit.misses == 1 ? "misses" : "miss",
                       links,
                       limit.ruling == Ruling::too_close && limit.tolerate == 0
                           ? ", but by less than the doubt of the measurement"
                           : "",
                       worst);
  }
  if (limit.ruling == Ruling::too_close) {
    return limit.launches == 1
               ? "one launch is too few to tell"
               : "no launch misses the limit, but they are too few or too close to it; " + worst;
  }
  return limit.worst->part || limit.links > 0 ? worst : "";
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
                               either_of(flag.values, ", "));
  }
  if (flag.source && !where.empty() && flag.wanted.size() > 1 &&
      !std::ranges::includes(flag.values, flag.wanted)) {
    std::set<std::string> lacking = flag.wanted;
    std::erase_if(lacking, [&](const std::string& count) { return flag.values.contains(count); });
    return where + fmt::format("it lacks a job on {} {}, which {} ran", either_of(lacking),
                               flag.name, *flag.source);
  }
  return where +
         fmt::format("{} is {}, but {} in {}", flag.name, either_of(flag.values),
                     either_of(flag.wanted), flag.source.value_or("the spec")) +
         keys_sentence(flag);
}

std::string_view name_of(Ruling ruling) {
  return std::array{"pass", "too_close", "fail"}[static_cast<size_t>(ruling)];
}

std::string describe(const LimitResult& limit) {
  return fmt::format("at {} {:.10g} {}{}", limit.key.starts_with("max") ? "most" : "least",
                     limit.bound, limit.unit,
                     limit.tolerate > 0 ? ", " + format_percent(limit.tolerate) + " may miss" : "");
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
  if (scores.decided)
    lines.push_back("The ranking " +
                    ranking_sentence(scores, *scores.decided, &SystemScore::placing));
  if (scores.money_decided) {
    lines.push_back("The ranking for the money " +
                    ranking_sentence(scores, *scores.money_decided, &SystemScore::money_placing));
  }
  if (!scores.unused_costs.empty())
    lines.push_back("A cost, but no results: " + listed(scores.unused_costs, "and") + '.');
  if (std::ranges::any_of(scores.systems, [](const SystemScore& s) { return !!s.cost; })) {
    add("Not ranked for the money, for want of a cost",
        [](const SystemScore& s) { return !s.cost && !s.is_reference; });
  }
  add("Scored on jobs unlike the reference's",
      [](const SystemScore& s) { return !unlike_jobs(s).empty(); });
  Names left_out;
  for (const PointScore& point : scores.systems.front().points) {
    if (point.left_out) left_out.push_back(point.point);
  }
  if (!left_out.empty())
    lines.push_back("Left out of the scores, as the tools disagree: " + join(left_out, "; ") + '.');
  add("All limits met", [](const SystemScore& s) {
    return !s.limits.empty() && s.count(Ruling::pass) == std::ssize(s.limits) && !s.blocked();
  });
  add("Too close to a limit to call", [](const SystemScore& s) {
    return s.count(Ruling::too_close) > 0 && s.count(Ruling::fail) == 0;
  });
  add("Limits missed", [](const SystemScore& s) { return s.count(Ruling::fail) > 0; });
  add("No score, because a point with a weight has no result",
      [](const SystemScore& s) { return s.has_gap(); });
  add("Some launches stand out from the others",
      [](const SystemScore& s) { return !s.strays.empty(); });
  for (const Scaling& scaling : scores.scalings) {
    for (const Scaling::Line& line : scaling.lines) {
      if (line.collapse) lines.push_back(collapse_sentence(scaling, line));
    }
  }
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
