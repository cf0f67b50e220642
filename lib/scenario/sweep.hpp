#pragma once

#include <cstdint>
#include <vector>

#include "mpibench/value.hpp"

namespace mpibench::scenario {

constexpr std::int64_t max_points = 100'000;

/// The values that one written value stands for. A list where one value is expected is a sweep, at
/// any depth, and sweeps multiply. They are counted without being made, so a huge one costs
/// nothing.
class Sweep {
 public:
  /// `is_list` says that one value is a list, which only a list of lists sweeps.
  Sweep(const Value& value, bool is_list);

  /// Never more than max_points + 1.
  std::int64_t count() const { return count_; }
  Value at(std::int64_t index) const;

 private:
  Value shell_;
  std::vector<Sweep> parts_;
  bool alternatives_ = false;  // one of the parts, rather than all of them combined
  std::int64_t count_ = 1;
};

/// A size, a range `{ from, to, factor or step }`, or a list of either; ascending.
std::vector<std::int64_t> expand_sizes(const Value& sizes);

}  // namespace mpibench::scenario
