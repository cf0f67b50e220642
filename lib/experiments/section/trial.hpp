#pragma once

#include <mpi.h>

#include <functional>

namespace mpibench::experiments {

/// Times two ways to do one thing, for a method that chooses at run time. Collective over `comm`,
/// whose ranks all get the same answer. It takes a few repetitions, fewer if the case is clear.
bool first_is_faster(const std::function<void()>& first, const std::function<void()>& second,
                     MPI_Comm comm);

}  // namespace mpibench::experiments
