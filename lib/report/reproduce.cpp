#include "report/reproduce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace mpibench::report {
namespace {

using Words = std::vector<std::string>;

std::string regex_literal(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

/// Whether the parameters fix the size, so that `sizes` beside them would be an error.
bool fixes_size(const results::Pairs& params) {
  const auto kind = params.find("layout.kind");
  const Words whole{"subarray", "struct", "resized"};
  if (kind != params.end() && std::ranges::count(whole, kind->second) > 0) return true;
  return std::ranges::any_of(Words{"counts", "layout", "layout.count", "layout.offsets"},
                             [&](const std::string& key) { return params.contains(key); });
}

std::string one_or_both(const std::string& a, const std::string& b, const char* separator) {
  return a == b ? a : a + separator + b;
}

}  // namespace

std::string reproducing_command(const results::Row& a, const results::Row& b) {
  const results::Pairs params = results::parse_pairs(a.params);
  Words words{"mpirun", "-np", std::to_string(a.ranks), "mpibench"};
  const auto add = [&](const std::string& flag, const std::string& value) {
    words.insert(words.end(), {flag, shell_word(value)});
  };
  if (a.nodes > 1) add("--expect-nodes", std::to_string(a.nodes));
  if (!a.thread_level.empty() && a.thread_level != "funneled") {
    add("--thread-level", a.thread_level);
  }
  if (std::ranges::any_of(params, [](const auto& pair) { return pair.second.starts_with('#'); })) {
    words[2] = std::to_string(std::max(a.ranks, a.world_ranks));
    add("--scenario", a.scenario);
    add("--filter",
        fmt::format("^{}/({})$", regex_literal(a.benchmark), one_or_both(a.method, b.method, "|")));
    return join(words, " ");
  }
  add("--experiment", a.experiment);
  for (const auto& [key, value] : params) add("--set", fmt::format("{}={}", key, value));
  if (!fixes_size(params)) {
    add("--set", "sizes=" + one_or_both(std::to_string(a.bytes), std::to_string(b.bytes), ","));
  }
  add("--set", "methods=" + one_or_both(a.method, b.method, ","));
  return join(words, " ");
}

}  // namespace mpibench::report
