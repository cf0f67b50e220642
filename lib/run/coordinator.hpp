#pragma once

#include "run/options.hpp"
#include "support/error.hpp"

namespace mpibench::run {

/// A whole measuring run, from MPI's start to its end. Every rank returns the same code, and
/// rank 0 alone reports errors.
ExitCode run_launch(const Options& options);

}  // namespace mpibench::run
