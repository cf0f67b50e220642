#pragma once

#include <optional>

#include "layout/layout.hpp"
#include "layout/section.hpp"
#include "mpibench/parameter.hpp"

namespace mpibench::experiments {

/// What a `section` point sends: `count` of `item`, applied to a section of an array.
struct Sectioned {
  layout::Section section;
  layout::Layout item;
  int64_t count;
  /// All `count` items.
  layout::Layout items;
  const Element* element;
};

/// `shape`, `section`, `layout` and `count`.
std::vector<Parameter> section_parameters();

/// The parameter that fixes the size, if one does.
const Value* section_sized_by(const Value& parameters);

Sectioned read_sectioned(const Value& parameters, std::optional<int64_t> size);

}  // namespace mpibench::experiments
