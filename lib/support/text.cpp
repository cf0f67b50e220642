#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace mpibench {
namespace {

/// Letters added, dropped, replaced or swapped.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

/// Whether `typed` may be a slip for `name`. Other digits, or min for max, mean something else.
bool is_slip_for(const std::string& typed, const std::string& name) {
  const auto digits = [](std::string text) {
    std::erase_if(text, [](char c) { return c < '0' || c > '9'; });
    return text;
  };
  const auto has_both = [&](const char* a, const char* b) {
    return typed.find(a) != std::string::npos && name.find(b) != std::string::npos;
  };
  // An even number is a width that somebody meant, as in real*10. An odd one is a slip.
  const bool other_width =
      digits(typed) != digits(name) &&
      (digits(typed).empty() || digits(name).empty() || digits(typed).back() % 2 == 0);
  if (other_width || has_both("min", "max") || has_both("max", "min")) return false;
  if (typed.size() >= 4 && name.starts_with(typed)) return true;
  const size_t length = std::max(typed.size(), name.size());
  if (length < 4 && (length < 3 || typed.substr(0, 1) != name.substr(0, 1))) return typed == name;
  return edit_distance(typed, name) <= (length < 8 ? 1U : 2U);
}

/// A size stays with its unit.
std::vector<std::string> unbreakable_words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string& word : split(text, ' ')) {
    const std::string_view letters = std::string_view(word).substr(0, word.find_first_of(",;:.)"));
    if (!words.empty() && (letters == "B" || (letters.size() == 3 && letters.ends_with("iB")))) {
      words.back() += ' ' + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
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
  constexpr std::string_view no_break = "\u00a0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break)))
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break.size());
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break)))
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break.size());
  return text;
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
  const std::string typed = lower(trim(shown));
  std::vector<std::string> near = valid;
  std::erase_if(near, [&](const std::string& other) { return !is_slip_for(typed, lower(other)); });
  const auto nearest = std::ranges::min_element(
      near, {}, [&](const std::string& other) { return edit_distance(typed, lower(other)); });
  if (nearest != near.end()) message += fmt::format("; did you mean '{}'?", *nearest);
  const bool listed = near.empty() ? valid.size() <= 24 : valid.size() > 1 && valid.size() <= 12;
  return listed ? message + " (valid: " + join(valid, ", ") + ")" : message;
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    result += is_c1 || byte < 0x20 || byte == 0x7f ? ' ' : text[i];
    if (is_c1) ++i;
  }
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
  for (const std::string& word : unbreakable_words(text)) {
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

std::string regex_literal(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) result += '\\';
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
