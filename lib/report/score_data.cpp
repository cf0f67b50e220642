#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/json.hpp"
#include "report/scores.hpp"
#include "results/csv_writer.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

Json figure_json(const Mean& figure) {
  return {{"value", figure.value},
          {"low", or_null(figure.interval, [](const stats::Estimate& e) { return e.low; })},
          {"high", or_null(figure.interval, [](const stats::Estimate& e) { return e.high; })},
          {"text", describe(figure)}};
}

Json job_json(const JobSize& job) {
  return {{"nodes", job.nodes > 0 ? Json(job.nodes) : Json()}, {"ranks", job.ranks}};
}

Json launch_figure_json(const LaunchFigure& launch) {
  const results::Row& row = *launch.row;
  return merged({{"value", launch.value},
                 {"file", launch.file},
                 {"line", or_null(row.source_line)},
                 {"run_id", row.run_id},
                 {"hosts", hosts_of(row)},
                 {"bytes", row.bytes}},
                job_json({row.nodes, row.ranks}));
}

Json strays_json(const Strays& strays) {
  const auto stray_json = [](const Strays::Stray& stray) {
    return merged(launch_figure_json(stray.figure), {{"usual", stray.usual}});
  };
  return {{"point", strays.point},
          {"unit", strays.metric->unit},
          {"text", describe(strays)},
          {"launches", json_list(strays.launches, stray_json)}};
}

Json scaling_json(const Scaling& scaling) {
  const auto stop_json = [](const Scaling::Stop& stop) {
    return merged(job_json(stop.job), {{"launches", stop.launches},
                                       {"value", stop.value},
                                       {"min", stop.low},
                                       {"max", stop.high}});
  };
  const auto line_json = [&](const Scaling::Line& line) {
    const auto collapse_json = [&](const Scaling::Collapse& collapse) -> Json {
      return {{"from", stop_json(collapse.from)},
              {"to", stop_json(collapse.to)},
              {"text", collapse_sentence(scaling, line)}};
    };
    return merged(json_of(line.site), {{"name", line.name},
                                       {"jobs", json_list(line.stops, stop_json)},
                                       {"collapse", or_null(line.collapse, collapse_json)}});
  };
  const auto bound_json = [](const Scaling::Bound& bound) -> Json {
    return {{"bound", bound.value}, {"at", or_null(bound.count)}};
  };
  return {{"test", scaling.test},
          {"benchmark", scaling.benchmark},
          {"metric", scaling.metric->column},
          {"unit", scaling.metric->unit},
          {"by", scaling.by_nodes ? "nodes" : "ranks"},
          {"disagreement", scaling.disagreement},
          {"limits", json_list(scaling.bounds, bound_json)},
          {"lines", json_list(scaling.lines, line_json)}};
}

Json limit_json(const LimitResult& limit) {
  return {{"point", limit.point},
          {"key", limit.key},
          {"bound", limit.bound},
          {"unit", limit.unit},
          {"text", describe(limit)},
          {"result", name_of(limit.ruling)},
          {"measured", or_null(limit.figure, figure_json)},
          {"tolerate", limit.tolerate},
          {"launches", limit.launches},
          {"misses", limit.misses},
          {"worst", or_null(limit.worst, launch_figure_json)},
          {"note", note_on(limit)}};
}

Json scored_json(const PointScore& point) {
  return {{"point", point.point},
          {"weight", point.weight},
          {"metric", point.metric->column},
          {"unit", point.metric->unit},
          {"measured", or_null(point.figure, figure_json)},
          {"speedup", or_null(point.speedup, figure_json)},
          {"jobs", json_list(point.jobs, job_json)},
          {"unlike_jobs", unlike_jobs(point)},
          {"left_out", point.left_out},
          {"note", describe(point.gap)}};
}

Json flag_json(const Flag& flag) { return {{"blocking", flag.blocking}, {"text", describe(flag)}}; }

Json used_json(const results::Launch& launch) {
  return {{"run_id", launch.run_id},
          {"timestamp", launch.timestamp},
          {"launch", launch.number},
          {"tool", launch.settings.at("tool")},
          {"file", launch.file}};
}

Json placing_json(const std::optional<Placing>& placing) {
  return {{"rank", placing ? Json(placing->rank) : Json()},
          {"clear_lead", placing && placing->clear_lead}};
}

Json system_json(const SystemScore& system) {
  const auto money_json = [&](const Mean& figure) {
    return merged(figure_json(figure), placing_json(system.money_placing));
  };
  return merged(merged(json_of(system.site), placing_json(system.placing)),
                {{"name", system.name},
                 {"reference", system.is_reference},
                 {"launches", system.launches.size()},
                 {"used", json_list(system.launches, used_json)},
                 {"score", or_null(system.score, figure_json)},
                 {"unlike_jobs", unlike_jobs(system)},
                 {"cost", or_null(system.cost)},
                 {"for_the_money", or_null(system.for_the_money, money_json)},
                 {"points", json_list(system.points, scored_json)},
                 {"limits", json_list(system.limits, limit_json)},
                 {"strays", json_list(system.strays, strays_json)},
                 {"flags", json_list(system.flags, flag_json)}});
}

using results::csv_number;
using results::csv_text;

struct Line {
  std::string_view kind;
  std::string_view point = {};
  std::string_view key = {};
  std::optional<double> asked = {};
  std::optional<Mean> figure = {};
  std::string_view result = {};
  std::string note = {};
  const LimitResult* limit = nullptr;
  /// The worst launch, or a stray.
  const LaunchFigure* launch = nullptr;
};

std::string csv_of(const SystemScore& system, const Line& line) {
  std::vector<std::string> numbers(3);
  if (line.figure) {
    numbers[0] = csv_number(line.figure->value);
    if (const auto& interval = line.figure->interval) {
      numbers[1] = csv_number(interval->low);
      numbers[2] = csv_number(interval->high);
    }
  }
  const auto& placing = line.kind == "money" ? system.money_placing : system.placing;
  const LaunchFigure* launch = line.launch;
  return results::csv_line(
      {csv_text(system.site.system), csv_text(system.site.library),
       placing ? std::to_string(placing->rank) : "", csv_text(line.kind), csv_text(line.point),
       csv_text(line.key), line.asked ? csv_number(*line.asked) : "", numbers[0], numbers[1],
       numbers[2], csv_text(line.result), csv_text(line.note), csv_text(system.site.setting),
       line.limit ? std::to_string(line.limit->launches) : "",
       line.limit ? std::to_string(line.limit->misses) : "",
       launch ? csv_number(launch->value) : "", launch ? csv_text(launch->file) : "",
       launch ? csv_text(join(hosts_of(*launch->row), " ")) : ""});
}

std::vector<Line> csv_lines(const SystemScore& system, const Scores& scores) {
  const auto word = [](std::optional<bool> decided) {
    return !decided ? "" : *decided ? "decided" : "undecided";
  };
  std::vector<Line> lines{
      {"score", "", "", {}, system.score, word(scores.decided), unlike_jobs(system)}};
  for (const PointScore& point : system.points) {
    lines.push_back({"speedup", point.point, "weight", point.weight, point.speedup,
                     point.left_out ? "left_out" : "", describe(point.gap) + unlike_jobs(point)});
  }
  for (const LimitResult& limit : system.limits) {
    lines.push_back({"limit", limit.point, limit.key, limit.bound, limit.figure,
                     name_of(limit.ruling), note_on(limit), limit.worst ? &limit : nullptr,
                     limit.worst ? &*limit.worst : nullptr});
  }
  for (const Flag& flag : system.flags) {
    lines.push_back(
        {.kind = "flag", .result = flag.blocking ? "not_comparable" : "", .note = sentence(flag)});
  }
  if (system.cost) {
    lines.push_back({"money", "", "cost", system.cost, system.for_the_money,
                     word(scores.money_decided), unlike_jobs(system)});
  }
  for (const Strays& strays : system.strays) {
    for (const auto& [figure, usual] : strays.launches) {
      lines.push_back(
          {.kind = "stray", .point = strays.point, .figure = Mean{usual}, .launch = &figure});
    }
  }
  for (const Scaling& scaling : scores.scalings) {
    for (const Scaling::Line& line : scaling.lines) {
      if (line.site != system.site || !line.collapse) continue;
      lines.push_back(
          {.kind = "collapse", .point = scaling.test, .note = collapse_sentence(scaling, line)});
    }
  }
  return lines;
}

}  // namespace

std::string as_json(const Scores& scores) {
  return json_text({{"schema", 1},
                    {"conclusions", conclusions(scores)},
                    {"decided", or_null(scores.decided)},
                    {"decided_for_the_money", or_null(scores.money_decided)},
                    {"systems", json_list(scores.systems, system_json)},
                    {"scaling", json_list(scores.scalings, scaling_json)}});
}

std::string as_json(const std::vector<Scaling>& scalings) {
  return json_text(json_list(scalings, scaling_json));
}

std::string as_csv(const Scores& scores) {
  std::string text = results::csv_line({"system", "mpi_library", "rank", "kind", "point", "key",
                                        "asked", "value", "low", "high", "result", "note",
                                        "setting", "launches", "misses", "worst", "file", "hosts"});
  for (const SystemScore& system : scores.systems) {
    for (const Line& line : csv_lines(system, scores)) text += csv_of(system, line);
  }
  return text;
}

}  // namespace mpibench::report
