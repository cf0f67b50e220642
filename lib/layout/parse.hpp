#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layout/layout.hpp"
#include "mpibench/value.hpp"

namespace mpibench::layout {

constexpr int max_depth = 24;
constexpr int max_axes = 15;
/// How many blocks one layout may draw at random.
constexpr int64_t max_drawn_blocks = int64_t{1} << 24;

/// Whether one value of this key of a layout is a list, so that only a list of lists sweeps it.
bool takes_a_list(const Value& table, const std::string& key);

/// Whether the outermost count is left out, to follow from the size.
bool is_open(const Value& value);

/// A layout table or an element's name. An open layout gets the largest count that fits `bytes`,
/// and is an error without them; a complete one ignores them.
Layout parse(const Value& value, std::optional<int64_t> bytes = {});

/// The same layout with canonical names and without its defaults. Result files hold it, so it must
/// never change. It checks each key, but only `parse` checks that they fit together.
Value canonical(const Value& value);

}  // namespace mpibench::layout
