#pragma once

#include <optional>

#include "layout/layout.hpp"
#include "layout/section.hpp"

namespace mpibench::layout {

/// Refuses, with an InputError that has no place, a layout that can't apply to the section: one of
/// several element types, or with an element outside the section or astride two of its elements.
void check_applies(const Layout& layout, const Section& section);

/// The layout that reads from the array what `layout` would read from a contiguous copy of the
/// section. It is compact where strides multiply, and an index list otherwise.
Layout compose(const Layout& layout, const Section& section);

/// The compact form alone, if there is one.
std::optional<Layout> compose_compactly(const Layout& layout, const Section& section);

}  // namespace mpibench::layout
