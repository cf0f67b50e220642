#include "analysis/json.hpp"

#include "analysis/score/formats.hpp"

namespace mpibench::analysis {
namespace {

Json figure_json(const Figure& figure) {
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
          {"note", limit.note}};
}

Json point_json(const PointScore& point) {
  return {{"point", point.point},
          {"weight", point.weight},
          {"metric", point.metric->column},
          {"unit", point.metric->unit},
          {"measured", or_null(point.figure, figure_json)},
          {"speedup", or_null(point.speedup, figure_json)},
          {"note", point.note}};
}

Json flag_json(const Flag& flag) { return {{"blocking", flag.blocking}, {"text", describe(flag)}}; }

Json system_json(const SystemScore& system) {
  return merged(json_of(system.site), {{"name", system.name},
                                       {"reference", system.is_reference},
                                       {"launches", system.launches},
                                       {"rank", or_null(system.rank)},
                                       {"clear_lead", system.clear_lead},
                                       {"score", or_null(system.score, figure_json)},
                                       {"points", json_list(system.points, point_json)},
                                       {"limits", json_list(system.limits, limit_json)},
                                       {"flags", json_list(system.flags, flag_json)}});
}

}  // namespace

std::string score_json(const Scores& scores) {
  return json_text({{"schema", 1},
                    {"conclusions", conclusions(scores)},
                    {"decided", or_null(scores.decided)},
                    {"systems", json_list(scores.systems, system_json)}});
}

}  // namespace mpibench::analysis
