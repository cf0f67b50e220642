#pragma once

#include <optional>

#include "layout/layout.hpp"
#include "mpibench/value.hpp"

namespace mpibench::experiments {

/// The layouts at the two ends of a `datatype` point.
struct Ends {
  layout::Layout sent;
  layout::Layout received;
};

/// The layout parameter that is complete and so fixes the size, if there is one.
const Value* complete_layout(const Value& parameters);

/// Refuses layouts that MPI forbids as a send and its receive.
Ends read_ends(const Value& parameters, std::optional<int64_t> size);

}  // namespace mpibench::experiments
