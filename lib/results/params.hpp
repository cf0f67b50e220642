#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace mpibench::results {

/// The `key=value;...` form of the columns `params`, `tags` and `figures`.
using Pairs = std::map<std::string, std::string>;
std::string format_pairs(const Pairs& pairs);
Pairs parse_pairs(std::string_view text);

/// The `params` column. Copies share the text, which is parsed once, when a key is first asked for.
class Params {
 public:
  Params() = default;
  Params(std::string text) : data_(std::make_shared<Data>(Data{std::move(text)})) {}
  Params(const char* text) : Params(std::string(text)) {}
  Params(const Pairs& pairs) : data_(std::make_shared<Data>(Data{format_pairs(pairs), pairs})) {}

  const std::string& text() const { return data().text; }
  const Pairs& pairs() const;
  /// Empty if the key is left out.
  std::string value(const std::string& key) const;
  bool empty() const { return text().empty(); }

  /// Where many pairs of hosts measure one point, the key `pair` tells their rows apart.
  Params with_hosts(const std::string& host_a, const std::string& host_b) const;
  Params without_hosts() const;
  std::string hosts() const;

  bool operator==(const Params& other) const { return text() == other.text(); }
  std::strong_ordering operator<=>(const Params& other) const { return text() <=> other.text(); }

 private:
  struct Data {
    std::string text;
    mutable std::optional<Pairs> pairs = {};
  };
  static const Data& nothing();
  const Data& data() const { return data_ ? *data_ : nothing(); }

  std::shared_ptr<const Data> data_;
};

/// Finds the keys on which several sets of keys agree, such as the `params` of a benchmark's
/// series.
class KeyComparison {
 public:
  void add(const Pairs& pairs);

  /// The keys that every set has, with one value.
  const Pairs& shared() const { return shared_; }
  /// The keys that some set has, and that are not shared.
  std::set<std::string> differing() const;
  /// Those of these pairs that are not shared.
  Pairs distinctive(Pairs pairs) const;

 private:
  bool is_first_ = true;
  Pairs shared_;
  std::set<std::string> seen_;
};

}  // namespace mpibench::results
