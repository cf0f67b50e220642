#include "results/row.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "support/text.hpp"

namespace mpibench::results {

std::string_view name_of(Status status) {
  return std::array{"ok", "skipped", "invalid", "failed"}[static_cast<size_t>(status)];
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"", "best", "tied", "unclear", "slower", "reference"};
  return names[static_cast<size_t>(verdict)];
}

std::string RowKey::label() const {
  std::string text = benchmark + '/';
  if (experiment != benchmark) text += experiment + '/';
  text += method + '/';
  if (!params.empty()) text += params + '/';
  return printable(fmt::format("{}ranks:{}/bytes:{}", text, ranks, bytes));
}

std::string format_pairs(const Pairs& pairs) {
  std::string text;
  for (const auto& [key, value] : pairs) {
    text.append(text.empty() ? "" : ";").append(key).append("=").append(value);
  }
  return text;
}

Pairs parse_pairs(std::string_view text) {
  Pairs pairs;
  for (const std::string& pair : split(text, ';')) {
    const size_t equals = pair.find('=');
    pairs[pair.substr(0, equals)] = equals == std::string::npos ? "" : pair.substr(equals + 1);
  }
  return pairs;
}

void name_the_pair(Row& row) {
  Pairs params = parse_pairs(row.params);
  params["pair"] = row.host_a + ':' + row.host_b;
  row.params = format_pairs(params);
}

std::string without_pair(std::string_view params) {
  if (params.find("pair=") == std::string_view::npos) return std::string(params);
  Pairs pairs = parse_pairs(params);
  pairs.erase("pair");
  return format_pairs(pairs);
}

}  // namespace mpibench::results
