// Puts fmt's compiled part into the preloaded libraries. Its shared library would bring the
// system's libstdc++ into a program that needs a newer one.

#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mpibench::standalone {

/// Unoptimised, this makes the compiler emit all that formatting needs.
std::string use_fmt(fmt::string_view text, fmt::format_args arguments) {
  return fmt::vformat(text, arguments) + fmt::format("{}{}", fmt::join(text, ""), 0.5);
}

}  // namespace mpibench::standalone
