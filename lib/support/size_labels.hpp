#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace mpibench {

/// Labels for sizes that stand near each other. Those that would read alike are given in bytes.
class SizeLabels {
 public:
  SizeLabels() = default;
  SizeLabels(std::initializer_list<std::int64_t> sizes) : sizes_(sizes) {}

  void add(std::int64_t bytes) { sizes_.insert(bytes); }
  std::string operator()(std::int64_t bytes) const;

 private:
  std::set<std::int64_t> sizes_;
};

}  // namespace mpibench
