#pragma once

#include <string>
#include <vector>

#include "layout/layout.hpp"
#include "support/random.hpp"

namespace mpibench::layout {

/// A value as `--set layout=...` would give it.
Value written(const std::string& text);
Layout parsed(const std::string& text);

/// The text of a complete layout of every kind, nested, which may overlap itself. All its elements
/// have the type `element`, if that is given.
std::string random_layout(Random& random, int depth, const std::string& element = {});

/// The offset of each byte of the message, by the reference walker.
std::vector<int64_t> byte_offsets(const Layout& layout);

/// One of those in docs/reference/layouts.md.
bool meets_a_library_bug(const std::string& layout);

/// The text with some of `pieces` put in, here and there over what was there.
std::string mutated(std::string text, const std::vector<std::string>& pieces, Random& random);

}  // namespace mpibench::layout
