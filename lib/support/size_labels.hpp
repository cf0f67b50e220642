#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace mpibench {

/// Labels for sizes that stand near each other. Those that would read alike are given in bytes.
class SizeLabels {
 public:
  SizeLabels() = default;
  SizeLabels(std::initializer_list<std::int64_t> sizes);

  /// `asked` is a row's `asked_bytes`, which the size then reads as.
  void add(std::int64_t bytes, std::int64_t asked = 0);
  std::string operator()(std::int64_t bytes) const;

 private:
  /// Each size, and the one that it reads as.
  std::map<std::int64_t, std::int64_t> shown_;
};

}  // namespace mpibench
