#include "support/toml/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>

#include "support/error.hpp"
#include "support/peers.hpp"
#include "support/text.hpp"

namespace mpibench {
namespace {

class Converter {
 public:
  Converter(const std::string& source, bool with_lines)
      : source_(std::make_shared<const std::string>(source)), with_lines_(with_lines) {}

  Value convert(const toml::node& node, const std::string& key, int depth) const {
    const int line = with_lines_ && depth > 0 ? static_cast<int>(node.source().begin.line) : 0;
    const Value here(false, key, {source_, line});
    if (depth > max_toml_depth) {
      here.fail(fmt::format("is nested deeper than the limit of {} levels", max_toml_depth));
    }
    if (const auto* value = node.as_boolean()) return here.with(value->get());
    if (const auto* value = node.as_integer()) return here.with(value->get());
    if (const auto* value = node.as_floating_point()) return here.with(value->get());
    if (const auto* value = node.as_string()) return here.with(value->get());
    if (const auto* table = node.as_table()) return here.with(members(*table, depth));
    if (!node.is_array()) here.fail("a date or time needs quotes");
    Value::List items;
    for (const toml::node& item : *node.as_array()) items.push_back(convert(item, key, depth + 1));
    return here.with(std::move(items));
  }

 private:
  Value::Members members(const toml::table& table, int depth) const {
    std::vector<Value> values;
    for (const auto& [name, node] : table) {
      std::string key = lower(trim(name.str()));
      std::ranges::replace(key, '-', '_');
      values.push_back(convert(node, key, depth + 1));
    }
    std::ranges::stable_sort(values, {}, &Value::key);
    const auto twin = std::ranges::adjacent_find(values, {}, &Value::key);
    if (twin != values.end()) twin->fail("is given twice, in different spellings");
    std::ranges::stable_sort(values, {}, [](const Value& value) { return value.place().line; });
    return {std::move(values)};
  }

  std::shared_ptr<const std::string> source_;
  bool with_lines_;
};

/// The length of the string or comment that starts the text, or 0.
size_t literal_length(std::string_view text) {
  if (text.starts_with('#')) return std::min(text.find('\n'), text.size());
  const char quote = text.front();
  if (quote != '"' && quote != '\'') return 0;
  const std::string_view fence = text.substr(0, text.starts_with(std::string(3, quote)) ? 3 : 1);
  for (size_t i = fence.size(); i < text.size(); ++i) {
    if (text.substr(i).starts_with(fence))
      return fence.size() == 1 ? i + 1 : std::min(text.find_first_not_of(quote, i), text.size());
    if (text[i] == '\n' && fence.size() == 1) return i;
    if (text[i] == '\\' && quote == '"') ++i;
  }
  return text.size();
}

/// toml++ limits the nesting of values, but recurses on a dotted key however long it is.
void refuse_endless_keys(std::string_view text, const std::string& source) {
  int dots = 0;
  for (size_t i = 0; i < text.size(); i += std::max<size_t>(literal_length(text.substr(i)), 1)) {
    if (text[i] == '\n' || text[i] == ',' || text[i] == '=') dots = 0;
    if (text[i] != '.' || ++dots <= max_toml_depth) continue;
    throw InputError(fmt::format("{}:{}: is nested deeper than the limit of {} levels", source,
                                 std::ranges::count(text.substr(0, i), '\n') + 1, max_toml_depth));
  }
}

/// Some editors end lines with CR, and text pasted from a mail or a web page has no-break spaces.
/// Those within strings are the user's.
std::string with_plain_blanks(std::string_view written) {
  std::string lines;
  for (size_t i = 0; i < written.size(); ++i) {
    if (!written.substr(i).starts_with("\r\n")) lines += written[i] == '\r' ? '\n' : written[i];
  }
  std::string plain;
  for (std::string_view rest = lines; !rest.empty();) {
    const bool no_break = rest.starts_with("\u00a0");
    const size_t length = no_break ? 2 : std::max<size_t>(literal_length(rest), 1);
    plain += no_break ? " " : rest.substr(0, length);
    rest.remove_prefix(length);
  }
  return plain;
}

std::string hint_for(std::string_view text, size_t line) {
  const auto lines = split(text, '\n');
  if (line == 0 || line > lines.size()) return {};
  const std::string_view wrong = trim(lines[line - 1]);
  if (wrong.find("“") != std::string_view::npos || wrong.find("‘") != std::string_view::npos) {
    return " (use straight quotes)";
  }
  const bool unquoted = wrong.find('=') != std::string_view::npos &&
                        wrong.find_first_of("\"'") == std::string_view::npos;
  return unquoted ? " (a word, or a number with a unit, needs quotes: \"4KiB\")" : "";
}

bool is_toml_scalar(const std::string& word) {
  try {
    const toml::table table = toml::parse("v=" + word);
    return table["v"].is_number() || table["v"].is_boolean();
  } catch (const toml::parse_error&) {
    return false;
  }
}

std::string quote_bare_words(std::string_view text) {
  std::string result;
  for (size_t start = 0; start < text.size();) {
    const size_t first = text.find_first_not_of(' ', start);
    const bool quoted = first < text.size() && (text[first] == '"' || text[first] == '\'');
    const size_t from = quoted ? first + literal_length(text.substr(first)) : start;
    const size_t end = std::min(text.find_first_of("[]{},=", from), text.size());
    const std::string word(trim(text.substr(start, end - start)));
    const bool is_key = end < text.size() && text[end] == '=';
    const bool as_it_is = quoted || is_key || word.empty() || is_toml_scalar(word);
    result += as_it_is ? word : "'''" + word + "'''";
    result += text.substr(end, 1);
    start = end + 1;
  }
  return result;
}

}  // namespace

Value parse_toml(std::string_view written, const std::string& source) {
  const std::string text = with_plain_blanks(written);
  refuse_endless_keys(text, source);
  try {
    return Converter(source, true).convert(toml::parse(text), "", 0);
  } catch (const toml::parse_error& error) {
    if (const auto hint = import_hint(text)) throw InputError(source + ": " + *hint);
    const size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}:{}: not valid TOML: {}{}", source, line,
                                 printable(error.description()), hint_for(text, line)));
  }
}

Value parse_flag_value(std::string_view text, const std::string& key, const std::string& source) {
  const std::string document = "v=[" + quote_bare_words(text) + "]";
  refuse_endless_keys(document, source);
  try {
    const toml::table table = toml::parse(document);
    const Value list = Converter(source, false).convert(*table.get("v"), key, 0);
    const Value::List items = list.items();
    if (items.empty()) list.fail("has no value");
    return items.size() == 1 ? items.front() : list;
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}: {}: cannot read '{}': {}", source, key, printable(text),
                                 printable(error.description())));
  }
}

}  // namespace mpibench
