#include "report/words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/warnings.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {

using namespace analysis;

std::string format_change(double change) {
  if (change >= 100) return "over +9999%";
  return fmt::format("{:+.{}f}%", 100 * change, std::abs(change) < 1 ? 1 : 0);
}

std::string format_interval(const Figure& figure) {
  if (!figure.low || !figure.high) return {};
  return format_change(*figure.low) + " to " + format_change(*figure.high);
}

std::string format_percent(double fraction) { return fmt::format("{:g}%", 100 * fraction); }

std::string format_values(std::vector<std::string> values, std::string_view separator) {
  constexpr size_t most = 3;
  const size_t count = values.size();
  values.resize(std::clamp<size_t>(count, 1, most));
  std::ranges::replace(values, std::string(), std::string("(none)"));
  return join(values, separator) + (count > most ? fmt::format(" and {} more", count - most) : "");
}

std::string format_probe_shifts(const std::vector<ProbeShift>& shifts) {
  const auto reading = [](double value) { return value > 0 ? format_number(value) : "no reading"; };
  std::vector<std::string> parts;
  parts.reserve(shifts.size());
  for (const ProbeShift& shift : shifts) {
    parts.push_back(fmt::format("{} went from {} to {}", shift.probe, reading(shift.before),
                                reading(shift.after)));
  }
  return join(parts, ", ");
}

std::string rule_of(const Criteria& criteria) {
  return fmt::format(
      "A change counts if it is over {} and clear enough to keep false alarms at {} over all "
      "points. An interval makes no such allowance, so it may exclude 0 without a verdict.",
      format_percent(criteria.threshold), format_percent(criteria.false_alarms));
}

std::string caution_sentence(const std::set<std::string>& codes) {
  std::vector<std::string> others(codes.begin(), codes.end()), parts;
  if (std::erase(others, results::warnings::disturbed.code) > 0)
    parts.emplace_back(
        "another process was using the cores, and the times that it disturbed are left out");
  if (!others.empty()) parts.push_back("measured with warnings: " + join(others, ", "));
  return join(parts, "; ");
}

std::string unlike_sentence(const results::Variations& variations) {
  std::vector<std::string> parts;
  for (const auto& [name, values] : variations)
    parts.push_back(
        fmt::format("{} ({})", name, format_values({values.begin(), values.end()}, "; ")));
  return "its launches differ in " + listed(parts, "and");
}

std::string title(const SeriesKey& series) {
  std::vector<std::string> parts = split(series.params.text(), ';');
  const std::vector<std::string> implied = split(series.implied.text(), ';');
  std::erase_if(parts,
                [&](const std::string& part) { return std::ranges::count(implied, part) > 0; });
  if (series.ranks > 0) parts.push_back(plural(series.ranks, "rank"));
  if (parts.empty()) return series.benchmark;
  return fmt::format("{} ({})", series.benchmark, join(parts, ", "));
}

Cell size_cell(std::int64_t bytes, const SizeLabels& sizes) {
  return {sizes(bytes), static_cast<double>(bytes)};
}
Cell time_cell(double microseconds) { return {format_time(microseconds), microseconds}; }
Cell change_cell(double change, bool adjusted) {
  return {(adjusted ? "adj. " : "") + format_change(change), change};
}

}  // namespace mpibench::report
