#include <nlohmann/json.hpp>

#include "analysis/change_json.hpp"
#include "analysis/compare/formats.hpp"

namespace mpibench::analysis::compare {
namespace {

using change_json::Json;
using change_json::of;

Json side_json(const Side& side) {
  Json tags = Json::array();
  for (const std::string& text : side.tags) tags.push_back(change_json::of_tags(text));
  return {{"launches", side.launches}, {"tags", tags}};
}

Json point_json(const Point& point) {
  Json json = of(point.key);
  json["verdict"] = name_of(point.verdict);
  json.update(of(point.figure));
  json["p_value"] = of(point.p_value);
  json["baseline_us"] = point.baseline_us;
  json["candidate_us"] = point.candidate_us;
  json["baseline_launches"] = point.baseline_launches;
  json["candidate_launches"] = point.candidate_launches;
  json["raw"] = of(point.raw);
  json["adjusted"] = point.adjusted ? of(*point.adjusted) : Json();
  return json;
}

Json gap_json(const Gap& gap) {
  Json json = of(gap.key);
  json["status"] = name_of(gap.kind);
  json["note"] = gap.note;
  json["fails_gate"] = gap.fails_gate;
  return json;
}

}  // namespace

std::string as_json(const Comparison& comparison) {
  Json head = of(comparison.criteria);
  head["exit_code"] = static_cast<int>(comparison.exit_code());
  head["summary"] = summary(comparison);
  head["notices"] = notices(comparison);
  head["baseline"] = side_json(comparison.baseline);
  head["candidate"] = side_json(comparison.candidate);
  head["launches_needed"] = comparison.launches_needed;
  head["differences"] = of(comparison.differences);
  head["machine_changed"] = comparison.machine_changed();
  head["moved_probes"] = of(comparison.moved_probes);
  change_json::Writer writer(head);
  writer.list("points", comparison.points, point_json);
  writer.list("gaps", comparison.gaps, gap_json);
  return std::move(writer).finish();
}

}  // namespace mpibench::analysis::compare
