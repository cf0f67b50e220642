#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "mpibench/error.hpp"

namespace mpibench {

/// Where a value was written: a file and line, or a flag.
struct Place {
  std::shared_ptr<const std::string> source;
  int line = 0;

  std::string text() const;
};

/// A value from a scenario, a spec or a flag. It knows its key and place, so each accessor either
/// gives what was asked for or throws an InputError such as "a.toml:7: stride: expected ...".
class Value {
 public:
  using List = std::vector<Value>;
  /// A table's members, in the order written. Each carries its key.
  struct Members {
    std::vector<Value> values;
  };
  /// A long list of whole numbers, such as one read from a file.
  using Integers = std::shared_ptr<const std::vector<std::int64_t>>;
  using Content = std::variant<bool, std::int64_t, double, std::string, List, Members, Integers>;

  static constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

  /// An empty table.
  Value();
  explicit Value(Content content, std::string key = {}, Place place = {});

  const Content& content() const { return content_; }
  const std::string& key() const { return key_; }
  const Place& place() const { return place_; }
  /// A value with this one's key and place, but other content.
  Value with(Content content) const { return Value(std::move(content), key_, place_); }

  bool is_text() const { return std::holds_alternative<std::string>(content_); }
  bool is_list() const { return std::holds_alternative<List>(content_); }
  bool is_table() const { return std::holds_alternative<Members>(content_); }
  /// Whether this is that word, in any letter case.
  bool is_word(std::string_view word) const;

  bool boolean() const;
  /// Also from 1e6 and from text such as "1_000" or "4k".
  std::int64_t integer(std::int64_t min = 0, std::int64_t max = no_limit) const;
  double number() const;
  const std::string& text() const;
  std::int64_t size() const;
  double seconds() const;
  double fraction() const;
  /// The one of `names` that this spells, in any letter case.
  std::string choice(const std::vector<std::string>& names) const;

  /// A list's items. Anything else is a list of one.
  List items() const;
  std::vector<std::int64_t> integers(std::int64_t min = 0, std::int64_t max = no_limit) const;

  const std::vector<Value>& members() const;
  const Value* find(std::string_view key) const;
  const Value& at(std::string_view key) const;
  /// Adds or replaces a table's member.
  void set(const std::string& key, Value value);
  void set(const std::string& key, Content content) { set(key, Value(std::move(content))); }
  /// Refuses any other key in this table.
  void allow_only(const std::vector<std::string>& keys) const;

  /// Compact text that `--set` reads back: `[i8,f64]`, `{kind=vector,stride=2}`.
  std::string compact() const;
  /// Adds this to `into` under dotted keys, with a content hash in place of a long list.
  void flatten(const std::string& key, std::map<std::string, std::string>& into) const;

  [[noreturn]] void fail(std::string_view cause) const;
  /// Runs `work`, and adds this value's key and place to any InputError that it throws.
  template <class Work>
  auto blame(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  [[noreturn]] void expected(std::string_view what) const;
  template <class Parser>
  auto parsed(std::string_view what, Parser parse) const;

  Content content_;
  std::string key_;
  Place place_;
};

}  // namespace mpibench
