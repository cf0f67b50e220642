#include "support/peers.hpp"

namespace mpibench {

std::optional<std::string> import_hint(std::string_view text) {
  const auto has = [&](std::string_view words) {
    return text.find(words) != std::string_view::npos;
  };
  const std::string remedy = "; make a result file of it with `mpibench import`";
  if (has("# OSU MPI")) return "is OSU's output" + remedy;
  if (has("# Benchmarking ") && has("#repetitions"))
    return "is the output of Intel's benchmarks" + remedy;
  if (has("out-of-place") && has("busbw")) return "is the output of nccl-tests" + remedy;
  return std::nullopt;
}

}  // namespace mpibench
