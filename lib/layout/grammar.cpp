#include "layout/grammar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "layout/element.hpp"
#include "layout/parse.hpp"
#include "support/text.hpp"

namespace mpibench::layout {
namespace {

const std::map<std::string, std::vector<std::string>>& keys_by_kind() {
  static const std::map<std::string, std::vector<std::string>> keys{
      {"contiguous", {"kind", "count", "of"}},
      {"vector", {"kind", "count", "block", "stride", "of"}},
      {"hvector", {"kind", "count", "block", "stride", "of"}},
      {"indexed",
       {"kind", "offsets", "blocks", "block", "count", "max_block", "among", "spread", "seed",
        "sorted", "of"}},
      {"hindexed", {"kind", "offsets", "blocks", "block", "of"}},
      {"subarray", {"kind", "shape", "subshape", "start", "order", "of"}},
      {"darray", {"kind", "shape", "distribution", "block", "grid", "rank", "order", "of"}},
      {"struct", {"kind", "members", "blocks", "offsets"}},
      {"resized", {"kind", "lower", "extent", "of"}},
  };
  return keys;
}

// Part of the result format: a change would give old rows a new meaning.
const Value* default_of(const std::string& key) {
  static const std::map<std::string, Value> defaults{
      {"of", Value(std::string("f64"))}, {"block", Value(int64_t{1})},
      {"spread", Value(int64_t{4})},     {"seed", Value(int64_t{1})},
      {"sorted", Value(false)},          {"order", Value(std::string("c"))},
      {"lower", Value(int64_t{0})},      {"rank", Value(int64_t{0})},
  };
  const auto found = defaults.find(key);
  return found == defaults.end() ? nullptr : &found->second;
}

Value canonical_at(const Value& value, int depth);

Value canonical_member(const Value& member, const Description& description, int depth) {
  const std::string& key = member.key();
  if (key == "kind") return member.with(description.kind());
  if (key == "of") return canonical_at(member, depth + 1);
  if (key == "order") return member.with(member.choice({"c", "fortran"}));
  if (key == "sorted") return member.with(member.boolean());
  if (key == "distribution") {
    Value::List names = member.items();
    for (Value& name : names) name = name.with(name.choice(distributions()));
    return member.with(std::move(names));
  }
  if (key == "members") {
    Value::List members = member.items();
    for (Value& item : members) item = canonical_at(item, depth + 1);
    return member.with(std::move(members));
  }
  if (!takes_a_list(description.table(), key)) {
    return member.with(member.integer(-Value::no_limit));
  }
  if (std::holds_alternative<Value::Integers>(member.content())) return member;
  Value::List numbers = member.items();
  for (Value& item : numbers) item = item.with(item.integer(-Value::no_limit));
  return member.with(std::move(numbers));
}

bool is_default(const Value& member, const Description& description) {
  const auto all_are = [&](int64_t number) {
    return std::ranges::all_of(member.integers(-Value::no_limit),
                               [=](int64_t item) { return item == number; });
  };
  const auto as_long_as = [&](const char* key) {
    return member.items().size() == description[key].items().size();
  };
  if (member.key() == "start") return all_are(0) && as_long_as("shape");
  if (member.key() == "blocks" && description.kind() == "struct") {
    return all_are(1) && as_long_as("members");
  }
  const Value* fallback = default_of(member.key());
  return fallback != nullptr && !member.is_table() && member.compact() == fallback->compact();
}

Value canonical_at(const Value& value, int depth) {
  if (value.is_text()) {
    return value.with(pair_members(value.text()) ? lower(trim(value.text()))
                                                 : std::string(parse_element(value).name));
  }
  const Description description(value, depth);
  Value::Members kept;
  for (const Value& member : value.members()) {
    Value written = canonical_member(member, description, depth);
    if (!is_default(written, description)) kept.values.push_back(std::move(written));
  }
  return value.with(std::move(kept));
}

}  // namespace

Description::Description(const Value& table, int depth) : table_(table) {
  if (!table.is_table()) {
    table.fail(R"(expected an element type such as "f64", or a table with a `kind`)");
  }
  if (depth >= max_depth) table.fail(fmt::format("layouts nest at most {} deep", max_depth));
  std::vector<std::string> kinds;
  for (const auto& entry : keys_by_kind()) kinds.push_back(entry.first);
  if (!has("kind")) {
    std::vector<std::string> any_key;  // so that a misspelt `kind` is named as such
    for (const auto& entry : keys_by_kind()) {
      for (const std::string& key : entry.second) {
        if (std::ranges::find(any_key, key) == any_key.end()) any_key.push_back(key);
      }
    }
    table.allow_only(any_key);
  }
  kind_ = table.at("kind").choice(kinds);
  table.allow_only(keys_by_kind().at(kind_));
}

const Value& Description::operator[](const std::string& key) const {
  const Value* fallback = default_of(key);
  return has(key) || fallback == nullptr ? table_.at(key) : *fallback;
}

void Description::exclude(const std::string& key, const std::string& other) const {
  if (has(key) && has(other)) table_.at(key).fail(fmt::format("cannot stand beside '{}'", other));
}

bool takes_a_list(const Value& table, const std::string& key) {
  constexpr std::array lists{"members",  "offsets", "blocks",       "shape",
                             "subshape", "start",   "distribution", "grid"};
  if (std::ranges::find(lists, key) != lists.end()) return true;
  const Value* kind = table.find("kind");
  return key == "block" && kind != nullptr && kind->is_word("darray");
}

Value canonical(const Value& value) { return canonical_at(value, 0); }

}  // namespace mpibench::layout
