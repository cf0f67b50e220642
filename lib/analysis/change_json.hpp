#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "analysis/change.hpp"

// The JSON that `compare` and `history` have in common.
namespace mpibench::analysis::change_json {

using Json = nlohmann::ordered_json;

Json of(const std::optional<double>& number);
/// Starts a document, with its schema.
Json of(const Criteria& criteria);
Json of(const results::RowKey& key);
Json of(const Figure& figure);
Json of(const std::vector<Difference>& differences);
Json of(const std::vector<ProbeShift>& shifts);
Json of_tags(const std::string& tags);

/// Writes one document member by member, with a line for each item of a list. A tree of all the
/// items would take gigabytes for a million rows.
class Writer {
 public:
  explicit Writer(const Json& first_members);

  template <class Items, class ToJson>
  void list(const std::string& name, const Items& items, ToJson to_json) {
    text_ += ",\n  \"" + name + "\": [";
    for (const auto& item : items) add_item(to_json(item));
    text_ += items.empty() ? "]" : "\n  ]";
  }

  std::string finish() && { return std::move(text_.append("\n}\n")); }

 private:
  void add_item(const Json& item);

  std::string text_;
};

}  // namespace mpibench::analysis::change_json
