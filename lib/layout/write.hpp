#pragma once

#include <functional>
#include <string>
#include <vector>

#include "layout/layout.hpp"

namespace mpibench::layout {

using ListWriter = std::function<std::string(const std::vector<int64_t>&)>;

/// "[1, 2, 3]".
std::string inline_list(const std::vector<int64_t>& numbers);

/// The TOML value that `parse` makes this layout of. Index lists go through `index_list`.
std::string as_toml(const Layout& layout, const ListWriter& index_list = inline_list);

}  // namespace mpibench::layout
