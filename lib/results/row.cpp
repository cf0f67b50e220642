#include "results/row.hpp"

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

}  // namespace mpibench::results
