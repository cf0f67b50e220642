#include "report/reproduce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

using Words = std::vector<std::string>;

std::string one_or_both(const std::string& a, const std::string& b, const char* separator) {
  return a == b ? a : a + separator + b;
}

std::string launcher_for(std::int64_t ranks) { return fmt::format("mpirun -np {}", ranks); }

struct Measurement {
  std::string launcher, flags;
};

Measurement measurement_of(const results::Row& a, const results::Row& b,
                           const results::Declared& declared) {
  results::Pairs params = a.params.pairs();
  Words words;
  const auto add = [&](const std::string& flag, const std::string& value) {
    words.insert(words.end(), {flag, shell_word(value)});
  };
  if (!a.thread_level.empty() && a.thread_level != "single") {
    add("--thread-level", a.thread_level);
  }
  if (std::ranges::any_of(params, [](const auto& pair) { return pair.second.starts_with('#'); })) {
    add("--scenario", a.scenario);
    add("--filter",
        fmt::format("^{}/({})$", regex_literal(a.benchmark), one_or_both(a.method, b.method, "|")));
    return {launcher_for(std::max(a.ranks, a.world_ranks)), join(words, " ")};
  }
  add("--experiment", a.experiment);
  // The command would otherwise get today's default, where the row means the key's fallback.
  for (const Parameter& key : declared.parameters) {
    if (key.preferred != nullptr) params.try_emplace(key.name, declared.defaults.at(key.name));
  }
  for (const auto& [key, value] : params) add("--set", fmt::format("{}={}", key, value));
  if (declared.takes_sizes(a.params)) {
    add("--set", "sizes=" + one_or_both(std::to_string(a.bytes), std::to_string(b.bytes), ","));
  }
  add("--set", "methods=" + one_or_both(a.method, b.method, ","));
  return {launcher_for(a.ranks), join(words, " ")};
}

}  // namespace

std::string reproducing_command(const results::Row& a, const results::Row& b,
                                const results::Declared& declared) {
  const auto [launcher, flags] = measurement_of(a, b, declared);
  return fmt::format("{} mpibench {}{}", launcher,
                     a.nodes > 1 ? fmt::format("--expect-nodes {} ", a.nodes) : "", flags);
}

std::string tuning_command(const results::Row& slow, const results::Declared& declared) {
  const auto [launcher, flags] = measurement_of(slow, slow, declared);
  return fmt::format("mpibench tune --launcher {} {}", shell_word(launcher), flags);
}

std::string tuning_command(std::int64_t ranks, const std::string& program) {
  return fmt::format("mpibench tune --launcher '{}' -- {} ARGUMENTS", launcher_for(ranks),
                     shell_word(program));
}

std::string confirming_command(std::int64_t ranks) {
  return fmt::format(
      "mpibench ab --baseline '{0} mpibench time -- ./old' --candidate '{0} mpibench time -- "
      "./new'",
      launcher_for(ranks));
}

}  // namespace mpibench::report
