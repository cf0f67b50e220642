#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace mpibench {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != &parts.front()) result += separator;
    result += part;
  }
  return result;
}

std::string listed(std::vector<std::string> names, std::string_view conjunction) {
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : fmt::format("{} {} {}", join(names, ", "), conjunction, last);
}

std::string natural_key(const std::string& name) {
  std::string key;
  for (size_t at = 0; at < name.size();) {
    const size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    key += end == at ? name.substr(at, 1) : fmt::format("{:0>20}", name.substr(at, end - at));
    at = std::max(end, at + 1);
  }
  return key;
}

std::string plural(std::int64_t count, std::string_view noun) {
  const char* ending = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& valid) {
  const std::string_view shown = name.substr(0, 80);
  std::string message = fmt::format("unknown {} '{}'", what, printable(shown));
  if (valid.empty()) return message;
  const std::string wanted = lower(shown);
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& other) { return edit_distance(wanted, lower(other)); });
  message += fmt::format("; did you mean '{}'?", *nearest);
  if (valid.size() > 1 && valid.size() <= 12) message += " (valid: " + join(valid, ", ") + ")";
  return message;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  return result;
}

int display_width(std::string_view text) {
  // fmt pads by display width, wide characters included, so the padding gives the width away.
  const size_t field = 2 * text.size() + 1;
  const size_t padding = fmt::formatted_size("{:<{}}", text, field) - text.size();
  return static_cast<int>(field - padding);
}

std::string wrap(std::string_view text, int indent, int width) {
  std::string result;
  int column = -1;
  for (const std::string& word : split(text, ' ')) {
    const int length = display_width(word);
    if (column > indent && column + 1 + length > width) {
      result += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (++column > 0) {
      result += ' ';
    }
    result += word;
    column += length;
  }
  return result;
}

std::string paragraph(std::string_view text, int indent) {
  return wrap(std::string(indent, ' ') + printable(text), indent + 2) + '\n';
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|&#~$!@").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string shell_word(std::string_view text) {
  const bool plain = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:%@").find(c) != std::string_view::npos;
  });
  if (plain && !text.empty()) return std::string(text);
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

}  // namespace mpibench
