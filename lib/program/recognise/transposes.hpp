#pragma once

#include <optional>

#include "layout/layout.hpp"

namespace mpibench::recognise {

/// What the ranks of one communicator transpose: `planes` matrices of `rows` by `columns`.
struct Matrices {
  std::int64_t planes = 1, rows = 0, columns = 0;
  const Element* element = nullptr;
  bool reorder = false;
};

/// The transpose, in either direction, in which a rank sends one block of this layout to each of
/// `ranks` and receives one of that. Empty if the layouts are no transpose's.
std::optional<Matrices> as_transpose(const layout::Layout& sent, const layout::Layout& received,
                                     int ranks);

}  // namespace mpibench::recognise
