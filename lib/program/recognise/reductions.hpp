#pragma once

#include "program/recognise/ends.hpp"

namespace mpibench::recognise {

/// Joins allreduces that mostly come straight after each other into the entry of the first, and
/// sets its `calls_in_a_row`.
void join_reductions(std::vector<Joined>& entries);

}  // namespace mpibench::recognise
