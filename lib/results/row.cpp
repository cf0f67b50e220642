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

std::optional<double> figure_of(const Row& row, const std::string& name) {
  const std::string text = parse_pairs(row.figures)[name];
  double value = 0;
  const bool read =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return read && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::pair<int, int>> parse_launch(const std::string& text) {
  static const std::regex form(R"(\s*(\d{1,6})\s*(?:of|/)\s*(\d{1,6})\s*)", std::regex::icase);
  std::smatch parts;
  if (text.size() > 40 || !std::regex_match(text, parts, form)) return std::nullopt;
  const std::pair number(std::stoi(parts[1]), std::stoi(parts[2]));
  return number.first >= 1 && number.first <= number.second ? std::optional(number) : std::nullopt;
}

std::optional<double> streams_of(const Row& row) {
  constexpr std::array standard{"latency", "bandwidth", "collective", "rma", "links", "chain"};
  if (std::ranges::count(standard, row.experiment) == 0) return std::nullopt;
  Pairs params = parse_pairs(row.params);
  const double directions =
      params["direction"] == "both" || params["test"] == "bisection" || params["test"] == "two_way"
          ? 2
          : 1;
  if (row.experiment == "latency" || row.experiment == "bandwidth")
    return directions * std::floor(static_cast<double>(row.ranks) / 2);
  if (row.experiment == "links")
    return directions * std::max(1.0, std::atof(params["pairs_per_node"].c_str()));
  return row.experiment == "chain" ? 2 * directions : directions;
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
