#pragma once

#include <algorithm>
#include <string_view>

namespace mpibench {

/// A constant set of words, written with blanks between them.
class WordList {
 public:
  constexpr explicit WordList(std::string_view words) : words_(words) {}

  bool has(std::string_view text) const {
    return any([&](std::string_view word) { return text == word; });
  }
  bool has_start_of(std::string_view text) const {
    return any([&](std::string_view word) { return text.starts_with(word); });
  }
  bool has_end_of(std::string_view text) const {
    return any([&](std::string_view word) { return text.ends_with(word); });
  }
  bool has_part_of(std::string_view text) const {
    return any([&](std::string_view word) { return text.find(word) != text.npos; });
  }

 private:
  template <class Test>
  bool any(Test test) const {
    for (size_t from = 0, to = 0; from < words_.size(); from = to + 1) {
      to = std::min(words_.find(' ', from), words_.size());
      if (test(words_.substr(from, to - from))) return true;
    }
    return false;
  }

  std::string_view words_;
};

}  // namespace mpibench
