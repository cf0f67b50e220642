#pragma once

#include "layout/layout.hpp"

namespace mpibench::layout {

/// The start of the layout's message: at most that share of it, or else one element. It is made
/// with the same kinds of constructors, so that a library moves it as it would move the whole.
Layout prefix_of(const Layout& layout, double share);

}  // namespace mpibench::layout
