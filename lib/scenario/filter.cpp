#include "scenario/filter.hpp"

#include <fmt/format.h>

#include <boost/regex.hpp>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::scenario {
namespace {

constexpr size_t longest_pattern = 4000;

[[noreturn]] void refuse(const std::string& flag, const std::string& pattern,
                         const std::string& cause) {
  throw InputError(fmt::format("{}: '{}' {}", flag, printable(pattern.substr(0, 200)), cause));
}

}  // namespace

// Not std::regex, which overflows the stack on some patterns and never ends on others.
NameMatcher matcher_for(const std::string& flag, const std::string& pattern) {
  if (pattern.size() > longest_pattern)
    refuse(flag, pattern, fmt::format("is longer than the limit of {} bytes", longest_pattern));
  boost::regex expression;
  try {
    expression.assign(pattern);
  } catch (const boost::regex_error& error) {
    refuse(flag, pattern, "is no regular expression: " + printable(error.what()));
  }
  return [=, known = std::map<std::string, bool>()](const std::string& name) mutable {
    try {
      const auto [entry, added] = known.try_emplace(name);
      if (added) entry->second = boost::regex_search(name, expression);
      return entry->second;
    } catch (const std::runtime_error&) {
      refuse(flag, pattern, "takes too long to match; avoid a repeat within a repeat");
    }
  };
}

void apply_filter(const std::string& filter, Plan& plan) {
  const NameMatcher matches = matcher_for("--filter", filter);
  const std::string example = plan.series[0].benchmark + '/' + plan.series[0].methods[0].name;
  for (PlannedSeries& series : plan.series) {
    std::erase_if(series.methods, [&](const ChosenMethod& method) {
      return !matches(series.benchmark + '/' + method.name);
    });
  }
  std::erase_if(plan.series, [](const PlannedSeries& series) { return series.methods.empty(); });
  if (plan.series.empty()) {
    refuse("--filter", filter,
           fmt::format("matches no benchmark/method, such as '{}'", printable(example)));
  }
}

}  // namespace mpibench::scenario
