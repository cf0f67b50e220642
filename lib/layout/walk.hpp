#pragma once

#include <functional>

#include "layout/layout.hpp"

namespace mpibench::layout {

using BlockVisitor = std::function<void(int64_t offset, int64_t bytes)>;

/// Visits the type map in message order, straight from MPI's definitions: one call for each block
/// of elements of one type, with nothing merged. Validation relies on it, so it shares no code
/// with the packers.
void walk(const Layout& layout, const BlockVisitor& visit);

}  // namespace mpibench::layout
