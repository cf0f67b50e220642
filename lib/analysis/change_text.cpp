#include "analysis/change_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::analysis {

std::string format_change(double change) {
  if (change >= 100) return "over +9999%";
  return fmt::format("{:+.{}f}%", 100 * change, std::abs(change) < 1 ? 1 : 0);
}

std::string format_interval(const Figure& figure) {
  if (!figure.low || !figure.high) return {};
  return format_change(*figure.low) + " to " + format_change(*figure.high);
}

std::string format_percent(double fraction) { return fmt::format("{:g}%", 100 * fraction); }

std::string format_values(std::vector<std::string> values) {
  constexpr size_t most = 3;
  const size_t count = values.size();
  values.resize(std::clamp<size_t>(count, 1, most));
  std::ranges::replace(values, std::string(), std::string("none"));
  return join(values, ", ") + (count > most ? fmt::format(" and {} more", count - most) : "");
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

}  // namespace mpibench::analysis
