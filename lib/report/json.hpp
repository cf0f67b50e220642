#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "analysis/change.hpp"
#include "analysis/compare/compare.hpp"
#include "report/table.hpp"

namespace mpibench::report {

using Json = nlohmann::ordered_json;

std::string json_text(const Json& document);

// Members under the names of the CSV's columns.
Json json_of(const results::SiteKey& site);
Json json_of(const results::SeriesKey& series);
Json json_of(const results::RowKey& key);

Json json_of(const Table& table);
// What `compare` and `history` have in common.
/// Starts a document, with its schema.
Json json_of(const analysis::Criteria& criteria);
Json json_of(const analysis::Figure& figure);
Json json_of(const std::vector<analysis::Difference>& differences);
Json json_of(const std::vector<analysis::ProbeShift>& shifts);

Json json_of(const analysis::compare::Comparison& comparison);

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

/// Writes one document member by member, with a line for each item of a list. A tree of all the
/// items would take gigabytes for a million rows.
class JsonWriter {
 public:
  explicit JsonWriter(const Json& first_members);

  template <class Items, class ToJson>
  void list(const std::string& name, const Items& items, ToJson to_json) {
    text_ += ",\n  \"" + name + "\": [";
    for (const auto& item : items) add_item(to_json(item));
    text_ += items.empty() ? "]" : "\n  ]";
  }

  /// A member that is the finished text of another writer.
  void document(const std::string& name, const std::string& text) {
    text_.append(",\n  \"").append(name).append("\": ").append(text);
  }

  std::string finish() && { return std::move(text_.append("\n}\n")); }

 private:
  void add_item(const Json& item);
  /// The finished text of another writer.
  void add_item(const std::string& document);

  std::string text_;
};

}  // namespace mpibench::report
