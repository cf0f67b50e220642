#include <optional>
#include <string>
#include <vector>

#include "report/comparison.hpp"
#include "report/json.hpp"
#include "results/csv_writer.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using namespace analysis::compare;

Json side_json(const SideSummary& side) {
  Json tags = Json::array();
  for (const std::string& text : side.tags) tags.push_back(results::parse_pairs(text));
  Json idle = Json::object();
  for (const auto& [setting, cause] : side.idle_settings) idle[setting] = cause;
  return {{"launches", side.launches},
          {"sessions", side.sessions.size()},
          {"tags", tags},
          {"idle_settings", idle}};
}

Json point_json(const Finding& point) {
  Json json = json_of(point.key);
  json.get_ref<Json::object_t&>().reserve(20);
  json["verdict"] = name_of(point.verdict);
  json.update(json_of(point.figure));
  json["p_value"] = or_null(point.p_value);
  json["baseline_us"] = point.baseline_us;
  json["candidate_us"] = point.candidate_us;
  json["baseline_launches"] = point.baseline_launches;
  json["candidate_launches"] = point.candidate_launches;
  json["raw"] = json_of(point.raw);
  json["adjusted"] = point.adjusted ? json_of(*point.adjusted) : Json();
  json["is_adjusted"] = point.is_adjusted;
  json["strays"] = point.strays;
  if (point.asked_bytes > 0) json["asked_bytes"] = point.asked_bytes;
  return json;
}

Json gap_json(const Gap& gap) {
  Json json = json_of(gap.key);
  json["status"] = name_of(gap.kind);
  json["note"] = gap.note;
  json["fails_gate"] = gap.fails_gate;
  if (gap.asked_bytes > 0) json["asked_bytes"] = gap.asked_bytes;
  return json;
}

using results::csv_text;

const std::vector<std::string> comparison_columns{"benchmark",
                                                  "experiment",
                                                  "method",
                                                  "params",
                                                  "ranks",
                                                  "bytes",
                                                  "verdict",
                                                  "note",
                                                  "fails_gate",
                                                  "machine_changed",
                                                  "baseline_launches",
                                                  "candidate_launches",
                                                  "baseline_us",
                                                  "candidate_us",
                                                  "change",
                                                  "change_low",
                                                  "change_high",
                                                  "raw_change",
                                                  "adjusted_change",
                                                  "p_value"};

std::string line(const std::string& side, const results::RowKey& key,
                 std::vector<std::string> rest) {
  rest.insert(rest.begin(),
              {csv_text(key.benchmark), csv_text(key.experiment), csv_text(key.method),
               csv_text(key.params.text()), std::to_string(key.ranks), std::to_string(key.bytes)});
  rest.resize(comparison_columns.size());
  if (!side.empty()) rest.push_back(csv_text(side));
  return results::csv_line(rest);
}

std::string number(const std::optional<double>& value) {
  return value ? results::csv_number(*value) : "";
}

std::string flag(bool value) { return value ? "true" : "false"; }

}  // namespace

static Json head_of(const Comparison& comparison) {
  Json head = json_of(comparison.criteria);
  head["exit_code"] = static_cast<int>(comparison.exit_code());
  head["summary"] = summary(comparison);
  head["notices"] = notices(comparison);
  head["baseline"] = side_json(comparison.baseline);
  head["candidate"] = side_json(comparison.candidate);
  head["covered"] = {{"tested", comparison.tested_points()},
                     {"baseline_points", comparison.baseline_points}};
  head["by_sessions"] = comparison.goes_by_sessions();
  head["launches_needed"] = comparison.launches_needed;
  head["differences"] = json_of(comparison.differences);
  head["machine_changed"] = comparison.machine_changed();
  head["moved_probes"] = json_of(comparison.moved_probes);
  const auto [typical, worst] = comparison.blind_spots();
  head["could_hide"] =
      worst == nullptr ? Json()
                       : Json{{"typical", *typical->figure.high}, {"worst", *worst->figure.high}};
  return head;
}

Json json_of(const Comparison& comparison) {
  return merged(head_of(comparison), {{"points", json_list(comparison.points, point_json)},
                                      {"gaps", json_list(comparison.gaps, gap_json)}});
}

std::string as_json(const Comparison& comparison) {
  JsonWriter writer(head_of(comparison));
  writer.list("points", comparison.points, point_json);
  writer.list("gaps", comparison.gaps, gap_json);
  return std::move(writer).finish();
}

std::string as_csv(const Comparison& comparison) {
  return as_csv(std::vector<NamedComparison>{{comparison}});
}

std::string as_csv(const std::vector<NamedComparison>& all) {
  std::vector<std::string> header = comparison_columns;
  if (!all.front().side.empty()) header.emplace_back("side");
  std::string text = results::csv_line(header);
  for (const auto& [comparison, side, unused] : all) {
    const std::string machine_changed = flag(comparison.machine_changed());
    for (const Finding& point : comparison.points) {
      text +=
          line(side, point.key,
               {std::string(name_of(point.verdict)), point.p_value ? "" : "too few launches",
                flag(point.verdict == Verdict::regressed), machine_changed,
                std::to_string(point.baseline_launches), std::to_string(point.candidate_launches),
                number(point.baseline_us), number(point.candidate_us), number(point.figure.change),
                number(point.figure.low), number(point.figure.high), number(point.raw.change),
                point.adjusted ? number(point.adjusted->change) : "", number(point.p_value)});
    }
    for (const Gap& gap : comparison.gaps) {
      text += line(side, gap.key,
                   {std::string(name_of(gap.kind)), csv_text(gap.note), flag(gap.fails_gate),
                    machine_changed});
    }
  }
  return text;
}

}  // namespace mpibench::report
