#include "results/row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <regex>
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
  if (!params.empty()) text += params.text() + '/';
  return printable(fmt::format("{}ranks:{}/bytes:{}", text, ranks, bytes));
}

std::optional<double> figure_of(const Row& row, const std::string& name) {
  const std::string text = parse_pairs(row.figures)[name];
  double value = 0;
  const bool read =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return read && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> lower_bound_of(const Row& row) {
  if (row.status != Status::skipped) return std::nullopt;
  return figure_of(row, std::string(lower_bound_figure));
}

std::optional<std::pair<int, int>> parse_launch(const std::string& text) {
  static const std::regex form(R"(\s*(\d{1,6})\s*(?:of|/)\s*(\d{1,6})\s*)", std::regex::icase);
  std::smatch parts;
  if (text.size() > 40 || !std::regex_match(text, parts, form)) return std::nullopt;
  const std::pair number(std::stoi(parts[1]), std::stoi(parts[2]));
  return number.first >= 1 && number.first <= number.second ? std::optional(number) : std::nullopt;
}

}  // namespace mpibench::results
