#include "mpibench/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench {
namespace {

// Part of the result format: a change would rename the rows of existing scenarios.
constexpr size_t longest_plain_list = 120;

}  // namespace

std::string Place::text() const {
  if (!source) return {};
  return line > 0 ? fmt::format("{}:{}", *source, line) : *source;
}

Value::Value() : content_(Members{}) {}

Value::Value(Content content, std::string key, Place place)
    : content_(std::move(content)), key_(std::move(key)), place_(std::move(place)) {}

void Value::fail(std::string_view cause) const {
  std::vector<std::string> parts{place_.text(), printable(key_), std::string(cause)};
  std::erase(parts, "");
  throw InputError(join(parts, ": "));
}

void Value::expected(std::string_view what) const {
  std::string found = printable(compact().substr(0, 60));
  if (is_text()) found = '"' + found + '"';
  if (is_table()) found = "a table";
  fail(fmt::format("expected {}, not {}", what, found));
}

template <class Parser>
auto Value::parsed(std::string_view what, Parser parse) const {
  if (is_list() || is_table() || std::holds_alternative<bool>(content_)) expected(what);
  return blame([&] { return parse(compact()); });
}

bool Value::is_word(std::string_view word) const {
  return is_text() && lower(trim(text())) == word;
}

bool Value::boolean() const {
  if (const auto* value = std::get_if<bool>(&content_)) return *value;
  if (!is_word("true") && !is_word("false")) expected("true or false");
  return is_word("true");
}

std::int64_t Value::integer(std::int64_t min, std::int64_t max) const {
  std::int64_t value = 0;
  if (const auto* whole = std::get_if<std::int64_t>(&content_)) {
    value = *whole;
  } else {
    const std::string written(trim(compact()));
    const bool negative = written.starts_with('-');
    try {
      value = parse_size(written.substr(negative ? 1 : 0)) * (negative ? -1 : 1);
    } catch (const InputError&) {
      expected("a whole number");
    }
  }
  if (value < min) fail(fmt::format("must be at least {}, not {}", min, value));
  if (value > max) fail(fmt::format("must be at most {}, not {}", max, value));
  return value;
}

double Value::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&content_)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&content_);
  if (real == nullptr || !std::isfinite(*real)) expected("a number");
  return *real;
}

const std::string& Value::text() const {
  if (!is_text()) expected("text in quotes");
  return std::get<std::string>(content_);
}

std::int64_t Value::size() const { return parsed("a size such as \"4KiB\"", parse_size); }
double Value::seconds() const { return parsed("a time such as \"250ms\"", parse_duration); }
double Value::fraction() const { return parsed("a fraction such as \"2%\"", parse_fraction); }

std::string Value::choice(const std::vector<std::string>& names) const {
  if (!is_text()) expected("one of " + join(names, ", "));
  std::string word = lower(trim(text()));
  std::ranges::replace(word, '-', '_');
  if (std::ranges::find(names, word) == names.end()) fail(unknown_name("name", text(), names));
  return word;
}

Value::List Value::items() const {
  if (is_list()) return std::get<List>(content_);
  const auto* numbers = std::get_if<Integers>(&content_);
  if (numbers == nullptr) return {*this};
  List list;
  for (const std::int64_t item : **numbers) list.push_back(with(item));
  return list;
}

std::vector<std::int64_t> Value::integers(std::int64_t min, std::int64_t max) const {
  if (const auto* numbers = std::get_if<Integers>(&content_)) {
    for (const std::int64_t item : **numbers) {
      if (item < min || item > max) with(item).integer(min, max);
    }
    return **numbers;
  }
  std::vector<std::int64_t> numbers;
  for (const Value& item : items()) numbers.push_back(item.integer(min, max));
  return numbers;
}

const std::vector<Value>& Value::members() const {
  if (!is_table()) expected("a table");
  return std::get<Members>(content_).values;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(members(), key, &Value::key_);
  return found == members().end() ? nullptr : &*found;
}

const Value& Value::at(std::string_view key) const {
  const Value* member = find(key);
  if (member == nullptr) fail(fmt::format("the key '{}' is missing", key));
  return *member;
}

void Value::set(const std::string& key, Value value) {
  if (!is_table()) expected("a table");
  value.key_ = key;
  auto& values = std::get<Members>(content_).values;
  const auto found = std::ranges::find(values, key, &Value::key_);
  (found == values.end() ? values.emplace_back() : *found) = std::move(value);
}

void Value::allow_only(const std::vector<std::string>& keys) const {
  for (const Value& member : members()) {
    if (std::ranges::find(keys, member.key_) == keys.end()) {
      Value(false, key_, member.place_).fail(unknown_name("key", member.key_, keys));
    }
  }
}

std::string Value::compact() const {
  struct Writer {
    std::string operator()(bool value) const { return value ? "true" : "false"; }
    std::string operator()(std::int64_t value) const { return std::to_string(value); }
    std::string operator()(double value) const { return fmt::format("{}", value); }
    std::string operator()(const std::string& value) const { return value; }
    std::string operator()(const Integers& values) const {
      return fmt::format("[{}]", fmt::join(*values, ","));
    }
    std::string operator()(const List& values) const {
      std::vector<std::string> parts;
      for (const Value& value : values) parts.push_back(value.compact());
      return fmt::format("[{}]", join(parts, ","));
    }
    std::string operator()(const Members& table) const {
      std::vector<std::string> parts;
      parts.reserve(table.values.size());
      for (const Value& value : table.values) parts.push_back(value.key() + '=' + value.compact());
      std::ranges::sort(parts);
      return fmt::format("{{{}}}", join(parts, ","));
    }
  };
  return std::visit(Writer{}, content_);
}

void Value::flatten(const std::string& key, std::map<std::string, std::string>& into) const {
  if (is_table()) {
    for (const Value& member : members()) member.flatten(key + '.' + member.key_, into);
    return;
  }
  const std::string written = compact();
  into[key] = written.size() <= longest_plain_list
                  ? written
                  : fmt::format("#{:012x}", stable_hash(written) >> 16);
}

}  // namespace mpibench
