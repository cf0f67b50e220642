#pragma once

#include <string_view>

namespace mpibench {

/// Writes lines to standard error, without control characters. Nobody need be listening.
void tell(std::string_view lines);

/// Lets a run go on when standard output or error is closed, now or later.
void outlive_the_terminal();

}  // namespace mpibench
