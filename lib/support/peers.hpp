#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mpibench {

/// If the text is OSU's, Intel's or nccl-tests' output, words that say so and point to `import`.
std::optional<std::string> import_hint(std::string_view text);

}  // namespace mpibench
