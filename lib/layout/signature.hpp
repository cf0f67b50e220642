#pragma once

#include <vector>

#include "layout/layout.hpp"

namespace mpibench::layout {

/// Whether both have the same sequence of element types, as MPI demands of a send and its receive.
/// It compares 61-bit fingerprints, in time that doesn't grow with the counts.
bool same_signature(const Layout& a, const Layout& b);

/// The same elements, side by side: what can receive the layout into a contiguous buffer.
Layout without_gaps(const Layout& layout);

/// The element types that the layout names, in the order of their first appearance.
std::vector<const Element*> element_types(const Layout& layout);

}  // namespace mpibench::layout
