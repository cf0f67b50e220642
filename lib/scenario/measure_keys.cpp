#include "scenario/measure_keys.hpp"

#include <fmt/format.h>

namespace mpibench::scenario {
namespace {

Value precision(const Value& value) {
  const double fraction = value.fraction();
  if (fraction <= 0 || fraction >= 1) value.fail("must be above 0 and below 100%");
  return value.with(fraction);
}

Value max_time(const Value& value) {
  if (value.seconds() <= 0) value.fail("must be above 0");
  return value.with(fmt::format("{:.9g}s", value.seconds()));
}

std::vector<Parameter> keys_for(bool standard_test) {
  Parameter buffers = choice("buffers", {"reused", "written", "cold"}, "the state of the caches");
  if (!standard_test) buffers.preferred = "written";
  // A device's arrays are rewritten by way of the host, as no program does.
  buffers.allows_preferred = [](const Value& parameters) { return !uses_device(parameters); };
  constexpr auto none = Parameter::Column::none;
  return {
      {"precision", "2%", "stop once each 95% interval is within this", precision, false, none},
      {"max_time", "250ms", "stop sampling a point after this long, even if it is imprecise",
       max_time, false, none},
      job_parameter(buffers),
      choice("timing", {"batch", "single"}, "how operations are timed"),
      choice("sync", {"barrier", "clock"}, "how a collective operation starts"),
      {"refine", "false", "add sizes to find crossovers and jumps", true_or_false(), false, none},
      {"refine_budget", "24", "the most sizes added to a sweep", integer(0, 1000), false, none},
  };
}

}  // namespace

const std::vector<Parameter>& measure_keys(bool standard_test) {
  static const std::vector<Parameter> of_standard_tests = keys_for(true),
                                      of_others = keys_for(false);
  return standard_test ? of_standard_tests : of_others;
}

measure::Settings settings_from(const Value& parameters) {
  measure::Settings settings{.precision = parameters.at("precision").number(),
                             .max_time = parameters.at("max_time").seconds(),
                             .time_singly = parameters.at("timing").is_word("single"),
                             .start_by_clock = parameters.at("sync").is_word("clock")};
  if (parameters.at("buffers").is_word("written")) settings.buffers = measure::Buffers::written;
  if (parameters.at("buffers").is_word("cold")) settings.buffers = measure::Buffers::cold;
  return settings;
}

}  // namespace mpibench::scenario
