#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "layout/layout.hpp"

namespace mpibench::layout {

/// Fortran's `first:last:step`: 1-based and inclusive.
struct Triplet {
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  int64_t step = 1;

  /// Without spaces or a step of 1.
  std::string text() const;
};

/// "1:100:5", ":", "::2", "10:1:-1" or "7". Throws InputError, with no place.
Triplet parse_triplet(std::string_view text);

/// Some elements of a column-major array, in Fortran's array element order.
class Section {
 public:
  struct Axis {
    int64_t count;
    int64_t stride;  // in elements of the array
  };

  /// A bound that is left out is the end of the array where the step starts or stops. Throws
  /// InputError, with no place, for a bound outside the shape.
  Section(const std::vector<int64_t>& shape, const std::vector<Triplet>& triplets);

  int64_t array_elements() const { return array_elements_; }
  int64_t elements() const { return elements_; }
  /// Fastest first. Axes that continue each other are merged, and there is at least one.
  const std::vector<Axis>& axes() const { return axes_; }
  /// Where the section's `i`-th element is in the array, both counted from 0.
  int64_t position(int64_t i) const;
  /// All of the section, within an array of that type.
  Layout layout(const Element& element) const;

 private:
  std::vector<Axis> axes_;
  int64_t first_ = 0;
  int64_t elements_ = 1;
  int64_t array_elements_ = 1;
};

}  // namespace mpibench::layout
