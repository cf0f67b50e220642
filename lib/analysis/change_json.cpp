#include "analysis/change_json.hpp"

#include <nlohmann/json.hpp>

namespace mpibench::analysis::change_json {
namespace {

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Json of(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json of(const Criteria& criteria) {
  return {
      {"schema", 1}, {"threshold", criteria.threshold}, {"false_alarms", criteria.false_alarms}};
}

Json of(const results::RowKey& key) {
  Json json;
  json["benchmark"] = key.benchmark;
  json["experiment"] = key.experiment;
  json["method"] = key.method;
  json["params"] = key.params;
  json["ranks"] = key.ranks;
  json["bytes"] = key.bytes;
  return json;
}

Json of(const Figure& figure) {
  Json json;
  json["change"] = figure.change;
  json["change_low"] = of(figure.low);
  json["change_high"] = of(figure.high);
  return json;
}

Json of(const std::vector<Difference>& differences) {
  Json list = Json::array();
  for (const auto& [setting, before, after] : differences) {
    list.push_back({{"setting", setting}, {"before", before}, {"after", after}});
  }
  return list;
}

Json of(const std::vector<ProbeShift>& shifts) {
  const auto reading = [](double value) { return value > 0 ? Json(value) : Json(); };
  Json list = Json::array();
  for (const auto& [probe, before, after] : shifts) {
    list.push_back({{"probe", probe}, {"before", reading(before)}, {"after", reading(after)}});
  }
  return list;
}

Json of_tags(const std::string& tags) { return results::parse_pairs(tags); }

Writer::Writer(const Json& first_members) : text_(dump(first_members, 2)) {
  text_.erase(text_.rfind('\n'));
}

void Writer::add_item(const Json& item) {
  text_ += text_.back() == '[' ? "\n    " : ",\n    ";
  text_ += dump(item, -1);
}

}  // namespace mpibench::analysis::change_json
