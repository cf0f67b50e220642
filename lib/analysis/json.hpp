#pragma once

// For the files that write JSON, and no header: nlohmann/json is slow to compile.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "analysis/series.hpp"
#include "analysis/site.hpp"

namespace mpibench::analysis {

using Json = nlohmann::ordered_json;

/// Names from users may not be UTF-8, which must not cost the whole result.
inline std::string json_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// Members under the names of the CSV's columns.
inline Json json_of(const Site& site) {
  return {{"system", site.system}, {"mpi_library", site.library}};
}

inline Json json_of(const SeriesKey& series) {
  return {{"benchmark", series.benchmark},
          {"experiment", series.experiment},
          {"params", series.params},
          {"ranks", series.ranks}};
}

/// The members of both objects.
inline Json merged(Json first, const Json& second) {
  first.update(second);
  return first;
}

template <class Items, class Convert>
Json json_list(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

template <class T, class Convert = std::identity>
Json or_null(const std::optional<T>& value, Convert convert = {}) {
  return value ? Json(convert(*value)) : Json();
}

}  // namespace mpibench::analysis
