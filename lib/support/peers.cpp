#include "support/peers.hpp"

namespace mpibench {

std::optional<std::string> import_hint(std::string_view text) {
  const auto has = [&](std::string_view words) {
    return text.find(words) != std::string_view::npos;
  };
  const bool is_osu = has("# OSU MPI");
  if (!is_osu && !(has("# Benchmarking ") && has("#repetitions"))) return std::nullopt;
  return std::string(is_osu ? "is OSU's output" : "is the output of Intel's benchmarks") +
         "; make a result file of it with `mpibench import`";
}

}  // namespace mpibench
