#include "results/descriptions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace mpibench::results {
namespace {

std::string in_words(const Value& value);

std::string list_in_words(const Value::List& items) {
  constexpr size_t most_kinds = 4;
  if (!items.empty() && !items[0].is_table() && !items[0].is_text())
    return fmt::format("[{} numbers]", items.size());
  std::vector<std::pair<std::string, int>> kinds;
  for (const Value& item : items) {
    const std::string words = in_words(item);
    auto kind = std::ranges::find(kinds, words, [](const auto& each) { return each.first; });
    if (kind == kinds.end()) kind = kinds.insert(kind, {words, 0});
    ++kind->second;
    if (kinds.size() > most_kinds) return fmt::format("[{} of several kinds]", items.size());
  }
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [words, count] : kinds)
    parts.push_back(count > 1 ? fmt::format("{} × {}", count, words) : words);
  return '[' + join(parts, ", ") + ']';
}

std::string in_words(const Value& value) {
  if (value.is_list()) return list_in_words(value.items());
  const Value* kind = value.is_table() ? value.find("kind") : nullptr;
  if (kind == nullptr) return value.compact();
  const Value* inner = value.find("members") != nullptr ? value.find("members") : value.find("of");
  return kind->compact() + " of " + (inner != nullptr ? in_words(*inner) : "f64");
}

}  // namespace

std::map<std::string, std::string> describe_long_lists(const Value& parameters) {
  std::map<std::string, std::string> found;
  for (const Value& member : parameters.members()) {
    if (member.is_table()) found.merge(describe_long_lists(member));
    if (!member.is_list()) continue;
    std::map<std::string, std::string> flat;
    member.flatten("", flat);
    if (flat[""].starts_with('#')) found[flat[""]] = in_words(member);
  }
  return found;
}

}  // namespace mpibench::results
