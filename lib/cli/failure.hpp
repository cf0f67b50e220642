#pragma once

#include <exception>

#include "support/error.hpp"

namespace mpibench::cli {

/// Tells the error that ended a command, once for all ranks, and leaves no rank waiting.
ExitCode fail_with(const std::exception& error);

}  // namespace mpibench::cli
