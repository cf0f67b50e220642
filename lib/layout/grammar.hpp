#pragma once

#include <string>
#include <vector>

#include "mpibench/value.hpp"

namespace mpibench::layout {

/// The names of the distributions that a darray's dimension can have.
inline std::vector<std::string> distributions() { return {"block", "cyclic", "none"}; }

/// One level of a layout, with its keys checked against those of its kind.
class Description {
 public:
  /// `depth` counts the levels around this one.
  Description(const Value& table, int depth);

  const std::string& kind() const { return kind_; }
  const Value& table() const { return table_; }
  bool has(const std::string& key) const { return table_.find(key) != nullptr; }
  /// As written, or else the key's default. A missing key that has none is an error.
  const Value& operator[](const std::string& key) const;
  /// Refuses `key` beside `other`.
  void exclude(const std::string& key, const std::string& other) const;

 private:
  const Value& table_;
  std::string kind_;
};

}  // namespace mpibench::layout
