#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace mpibench::layout {

/// The two element types of one of MPI's pairs, such as MPI_DOUBLE_INT, which is a struct of them.
std::optional<std::array<std::string_view, 2>> pair_members(std::string_view name);

}  // namespace mpibench::layout
