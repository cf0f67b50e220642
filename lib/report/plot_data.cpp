#include "report/plot_data.hpp"

#include "report/json.hpp"
#include "results/columns.hpp"
#include "support/secrets.hpp"

namespace mpibench::report {
namespace {

struct CellJson {
  Json operator()(const auto& value) const { return value; }
  Json operator()(const results::Params& params) const { return params.text(); }
  Json operator()(results::Status status) const { return name_of(status); }
  Json operator()(results::Verdict verdict) const { return name_of(verdict); }
  template <class T>
  Json operator()(const std::optional<T>& value) const {
    return or_null(value);
  }
};

Json cells_of(const results::Row& row) {
  return json_list(results::columns, [&](const results::Column& column) {
    return std::visit([&](auto member) { return CellJson()(row.*member); }, column.member);
  });
}

/// By `run_id`. The report takes these from here, since a stored manifest may hold secrets.
Json setups_of(const results::Dataset& dataset) {
  Json setups = Json::object();
  for (const results::Launch& launch : dataset.launches()) {
    if (!launch.setup) continue;
    results::Pairs tuning = launch.setup->settings;
    std::erase_if(tuning, [](const auto& setting) { return !is_tuning_variable(setting.first); });
    setups[launch.run_id] = {{"command", launch.setup->command}, {"tuning", tuning}};
  }
  return setups;
}

std::string view_json(const PlotData::View& view) {
  JsonWriter writer(Json{{"name", view.name}});
  writer.document("findings", view.findings);
  writer.document("page", view.blocks);
  return std::move(writer).finish();
}

}  // namespace

std::string as_json(const PlotData& data, const results::Dataset& dataset) {
  const auto name_of = [](const results::Column& column) { return column.name; };
  JsonWriter writer({{"schema", 1},
                     {"notes", data.notes},
                     {"benchmarks", data.benchmarks},
                     {"files", dataset.files()},
                     {"setups", setups_of(dataset)},
                     {"columns", json_list(results::columns, name_of)}});
  writer.list("rows", dataset.rows(), cells_of);
  for (const auto& [name, text] : data.documents) writer.document(name, text);
  for (const auto& [kind, views] : data.views) writer.list(kind, views, view_json);
  return std::move(writer).finish();
}

}  // namespace mpibench::report
