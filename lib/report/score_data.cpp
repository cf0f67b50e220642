#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/json.hpp"
#include "report/scores.hpp"
#include "results/csv_writer.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

Json figure_json(const Mean& figure) {
  return {{"value", figure.value},
          {"low", or_null(figure.interval, [](const stats::Estimate& e) { return e.low; })},
          {"high", or_null(figure.interval, [](const stats::Estimate& e) { return e.high; })},
          {"text", describe(figure)}};
}

Json limit_json(const LimitResult& limit) {
  return {{"point", limit.point},
          {"key", limit.key},
          {"bound", limit.bound},
          {"unit", limit.unit},
          {"text", describe(limit)},
          {"result", name_of(limit.ruling)},
          {"measured", or_null(limit.figure, figure_json)},
          {"note", note_on(limit)}};
}

Json scored_json(const PointScore& point) {
  return {{"point", point.point},
          {"weight", point.weight},
          {"metric", point.metric->column},
          {"unit", point.metric->unit},
          {"measured", or_null(point.figure, figure_json)},
          {"speedup", or_null(point.speedup, figure_json)},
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

Json system_json(const SystemScore& system) {
  return merged(json_of(system.site), {{"name", system.name},
                                       {"reference", system.is_reference},
                                       {"launches", system.launches.size()},
                                       {"used", json_list(system.launches, used_json)},
                                       {"rank", or_null(system.rank)},
                                       {"clear_lead", system.clear_lead},
                                       {"score", or_null(system.score, figure_json)},
                                       {"points", json_list(system.points, scored_json)},
                                       {"limits", json_list(system.limits, limit_json)},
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
  return results::csv_line({csv_text(system.site.system), csv_text(system.site.library),
                            system.rank ? std::to_string(*system.rank) : "", csv_text(line.kind),
                            csv_text(line.point), csv_text(line.key),
                            line.asked ? csv_number(*line.asked) : "", numbers[0], numbers[1],
                            numbers[2], csv_text(line.result), csv_text(line.note)});
}

}  // namespace

std::string as_json(const Scores& scores) {
  return json_text({{"schema", 1},
                    {"conclusions", conclusions(scores)},
                    {"decided", or_null(scores.decided)},
                    {"systems", json_list(scores.systems, system_json)}});
}

std::string as_csv(const Scores& scores) {
  std::string text = results::csv_line({"system", "mpi_library", "rank", "kind", "point", "key",
                                        "asked", "value", "low", "high", "result", "note"});
  const char* ranking = !scores.decided ? "" : *scores.decided ? "decided" : "undecided";
  for (const SystemScore& system : scores.systems) {
    const auto add = [&](const Line& line) { text += csv_of(system, line); };
    add({.kind = "score", .figure = system.score, .result = ranking});
    for (const PointScore& point : system.points) {
      add({"speedup", point.point, "weight", point.weight, point.speedup, "", describe(point.gap)});
    }
    for (const LimitResult& limit : system.limits) {
      add({"limit", limit.point, limit.key, limit.bound, limit.figure, name_of(limit.ruling),
           note_on(limit)});
    }
    for (const Flag& flag : system.flags) {
      add({.kind = "flag",
           .result = flag.blocking ? "not_comparable" : "",
           .note = sentence(flag)});
    }
  }
  return text;
}

}  // namespace mpibench::report
