#pragma once

#include <optional>

#include "layout/layout.hpp"
#include "measure/defect.hpp"

namespace mpibench::experiments {

using measure::Defect;
using measure::KnownDefects;

/// What goes wrong where the library is given this layout as a datatype.
std::optional<Defect> defect_of_datatype(const layout::Layout& layout);

}  // namespace mpibench::experiments
