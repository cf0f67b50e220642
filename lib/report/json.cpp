#include "report/json.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;

/// Names from users may not be UTF-8, which must not cost the whole result.
std::string dump(const Json& json, int indent) {
  std::string text = json.dump(indent, ' ', false, Json::error_handler_t::replace);
  // JSON allows C1 controls as they are, but a terminal would act on them.
  for (size_t at = 0; (at = text.find('\xc2', at)) != std::string::npos; ++at) {
    const auto code = static_cast<unsigned char>(text[at + 1]);
    if (code < 0xa0) text.replace(at, 2, fmt::format("\\u{:04x}", code));
  }
  return text;
}

}  // namespace

std::string json_text(const Json& document) { return dump(document, 2) + '\n'; }

Json json_of(const SiteKey& site) {
  return {{"system", site.system}, {"mpi_library", site.library}, {"setting", site.setting}};
}

Json json_of(const SeriesKey& series) {
  return {{"benchmark", series.benchmark},
          {"experiment", series.experiment},
          {"params", series.params.text()},
          {"ranks", series.ranks}};
}

Json json_of(const Table& table) {
  const auto column_json = [](const Table::Column& column) -> Json {
    return {{"title", column.title},
            {"numeric", column.align == Table::Align::right},
            {"judges", column.judges}};
  };
  const auto cell_json = [](const Cell& cell) { return Json::array({cell.text, cell.order}); };
  const auto row_json = [&](const Table::Line& row) -> Json {
    return {{"benchmark", row.benchmark != nullptr ? Json(*row.benchmark) : Json()},
            {"cells", json_list(row.cells, cell_json)}};
  };
  return {{"columns", json_list(table.columns(), column_json)},
          {"rows", json_list(table.rows(), row_json)}};
}

Json json_of(const Criteria& criteria) {
  return {{"schema", 1},
          {"threshold", criteria.threshold},
          {"false_alarms", criteria.false_alarms},
          {"allow_lost", criteria.allow_lost}};
}

Json json_of(const results::RowKey& key) {
  Json json;
  json["benchmark"] = key.benchmark;
  json["experiment"] = key.experiment;
  json["method"] = key.method;
  json["params"] = key.params.text();
  json["ranks"] = key.ranks;
  json["bytes"] = key.bytes;
  return json;
}

Json json_of(const Figure& figure) {
  Json json;
  json["change"] = figure.change;
  json["change_low"] = or_null(figure.low);
  json["change_high"] = or_null(figure.high);
  return json;
}

Json json_of(const std::vector<Difference>& differences) {
  Json list = Json::array();
  for (const auto& [setting, before, after] : differences) {
    list.push_back({{"setting", setting}, {"before", before}, {"after", after}});
  }
  return list;
}

Json json_of(const std::vector<ProbeShift>& shifts) {
  const auto reading = [](double value) { return value > 0 ? Json(value) : Json(); };
  Json list = Json::array();
  for (const auto& [probe, before, after] : shifts) {
    list.push_back({{"probe", probe}, {"before", reading(before)}, {"after", reading(after)}});
  }
  return list;
}

JsonWriter::JsonWriter(const Json& first_members) : text_(dump(first_members, 2)) {
  text_.erase(text_.rfind('\n'));
}

void JsonWriter::add_item(const Json& item) { add_item(dump(item, -1)); }

void JsonWriter::add_item(const std::string& document) {
  text_ += text_.back() == '[' ? "\n    " : ",\n    ";
  text_ += trim(document);
}

}  // namespace mpibench::report
