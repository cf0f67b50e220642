// Bounds what counted repeats, such as (a{999}){999}, expand to.
#define _GLIBCXX_REGEX_STATE_LIMIT 10000  // NOLINT(bugprone-reserved-identifier)

#include "scenario/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::scenario {
namespace {

// The library compiles and matches by recursion, so these limits protect the stack.
constexpr size_t longest_filter = 4000;
constexpr int deepest_filter = 100;
constexpr std::int64_t most_steps = 20'000'000;

struct TooSlow {};

/// A pointer into text that counts the matcher's steps, since backtracking may never end.
struct Metered {
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at = nullptr;
  std::int64_t* steps = nullptr;

  reference operator*() const { return *at; }
  Metered& operator++() { return ++at, *this; }
  Metered& operator--() { return --at, *this; }
  Metered operator++(int) { return {at++, steps}; }
  Metered operator--(int) { return {at--, steps}; }
  bool operator==(const Metered& other) const {
    if (steps != nullptr && ++*steps > most_steps) throw TooSlow();
    return at == other.at;
  }
};

[[noreturn]] void refuse(const std::string& filter, const std::string& cause) {
  throw InputError(fmt::format("--filter: '{}' {}", printable(filter.substr(0, 200)), cause));
}

std::regex compile(const std::string& filter) {
  int depth = 0;
  for (size_t i = 0; i < filter.size(); i += filter[i] == '\\' ? 2 : 1) {
    depth = std::max(depth + int{filter[i] == '('} - int{filter[i] == ')'}, 0);
    if (depth > deepest_filter)
      refuse(filter, fmt::format("nests deeper than the limit of {}", deepest_filter));
  }
  if (filter.size() > longest_filter)
    refuse(filter, fmt::format("is longer than the limit of {} bytes", longest_filter));
  try {
#ifdef __GLIBCXX__
    // This matcher does not backtrack, and takes everything but back-references.
    if (!std::regex_search(filter, std::regex(R"(\\[1-9])")))
      return std::regex(filter, std::regex::ECMAScript | std::regex_constants::__polynomial);
#endif
    return std::regex(filter);
  } catch (const std::regex_error& error) {
    refuse(filter, std::string("is no regular expression: ") + error.what());
  }
}

}  // namespace

void apply_filter(const std::string& filter, Plan& plan) {
  const std::regex pattern = compile(filter);
  std::map<std::string, bool> known;
  const auto matches = [&](const std::string& name) {
    const auto [entry, added] = known.try_emplace(name);
    std::int64_t steps = 0;
    try {
      if (added)
        entry->second = std::regex_search(Metered{name.data(), &steps},
                                          Metered{name.data() + name.size(), &steps}, pattern);
    } catch (const TooSlow&) {
      refuse(filter, "takes too long to match; avoid a repeat within a repeat");
    }
    return entry->second;
  };
  const std::string example = plan.series[0].benchmark + '/' + plan.series[0].methods[0].name;
  for (Series& series : plan.series) {
    std::erase_if(series.methods, [&](const ChosenMethod& method) {
      return !matches(series.benchmark + '/' + method.name);
    });
  }
  std::erase_if(plan.series, [](const Series& series) { return series.methods.empty(); });
  if (plan.series.empty())
    refuse(filter, fmt::format("matches no benchmark/method, such as '{}'", printable(example)));
}

}  // namespace mpibench::scenario
