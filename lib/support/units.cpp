#include "support/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto size_units = std::to_array<Unit>({{"", 1},
                                                 {"B", 1},
                                                 {"byte", 1},
                                                 {"bytes", 1},
                                                 {"KiB", 0x1p10},
                                                 {"MiB", 0x1p20},
                                                 {"GiB", 0x1p30},
                                                 {"TiB", 0x1p40},
                                                 {"K", 0x1p10},
                                                 {"M", 0x1p20},
                                                 {"G", 0x1p30},
                                                 {"T", 0x1p40},
                                                 {"Ki", 0x1p10},
                                                 {"Mi", 0x1p20},
                                                 {"Gi", 0x1p30},
                                                 {"kB", 1e3},
                                                 {"MB", 1e6},
                                                 {"GB", 1e9},
                                                 {"TB", 1e12}});
constexpr auto time_units = std::to_array<Unit>({{"ns", 1e-9},
                                                 {"us", 1e-6},
                                                 {"µs", 1e-6},
                                                 {"μs", 1e-6},
                                                 {"ms", 1e-3},
                                                 {"s", 1},
                                                 {"sec", 1},
                                                 {"min", 60},
                                                 {"h", 3600}});

struct Quantity {
  double number;
  std::string unit;
};

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format("'{}' {}", printable(text.substr(0, 80)), cause));
}

Quantity read_quantity(std::string_view text, std::string_view example) {
  std::string plain(trim(text));
  std::erase(plain, '_');
  for (size_t at = 0; (at = plain.find("\u00a0", at)) != std::string::npos;) {
    plain.replace(at, 2, " ");
  }
  if (plain.find(',') != std::string::npos) {
    refuse(text, "has a comma, which is ambiguous: write 1.5 for a fraction, or 1_000");
  }
  double number = 0;
  const char* end = plain.data() + plain.size();
  const auto [rest, error] = std::from_chars(plain.data(), end, number);
  if (error == std::errc::result_out_of_range) refuse(text, "is out of range");
  if (error != std::errc() || !std::isfinite(number)) {
    refuse(text, fmt::format("is not {}", example));
  }
  if (number < 0) refuse(text, "is negative");
  return {number, std::string(trim({rest, static_cast<size_t>(end - rest)}))};
}

double in_base_unit(const Quantity& quantity, std::span<const Unit> units) {
  std::vector<std::string> names;
  for (const Unit& unit : units) {
    if (lower(unit.name) == lower(quantity.unit)) return quantity.number * unit.factor;
    if (!unit.name.empty()) names.emplace_back(unit.name);
  }
  throw InputError(unknown_name("unit", quantity.unit, names));
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
  const Quantity quantity = read_quantity(text, "a size such as 64 or \"4KiB\"");
  const double bytes = in_base_unit(quantity, size_units);
  // A double holds every whole number below 2^53, which is 8 PiB.
  if (bytes >= 0x1p53) refuse(text, "overflows: a size must be below 8 PiB");
  if (bytes == quantity.number && bytes != std::floor(bytes)) {
    refuse(text, "is not a whole number of bytes");
  }
  return std::llround(bytes);
}

bool has_decimal_unit(std::string_view text) {
  const std::string plain = lower(trim(text));
  return plain.ends_with("kb") || plain.ends_with("mb") || plain.ends_with("gb") ||
         plain.ends_with("tb");
}

double parse_duration(std::string_view text) {
  const Quantity quantity = read_quantity(text, "a time such as \"250ms\"");
  if (quantity.unit.empty()) refuse(text, "has no unit: add ms, s or min");
  const double seconds = in_base_unit(quantity, time_units);
  if (seconds > 1e9) refuse(text, "is out of range");
  return seconds;
}

double parse_fraction(std::string_view text) {
  const Quantity quantity = read_quantity(text, "a fraction such as 0.02 or \"2%\"");
  if (quantity.unit == "%") return quantity.number / 100;
  if (!quantity.unit.empty()) refuse(text, "is not a fraction such as 0.02 or \"2%\"");
  if (quantity.number >= 1) {
    refuse(text,
           fmt::format("is ambiguous: write {}% or {}", quantity.number, quantity.number / 100));
  }
  return quantity.number;
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return fmt::format("{}", value);
  // The factor moves 9.996 to the next decade, where it is printed.
  const int digits = 2 - static_cast<int>(std::floor(std::log10(size * 1.0005)));
  return fmt::format("{:.{}f}", value, std::clamp(digits, 0, 6));
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  // 1048575 bytes are "1.00 MiB", not "1024 KiB".
  for (; value >= 1023.5; ++unit) value /= 1024;
  if (value == std::floor(value)) return fmt::format("{:.0f} {}", value, units[unit]);
  return fmt::format("{} {}", format_number(value), units[unit]);
}

std::string format_time(double microseconds) {
  if (microseconds >= 1e6) return format_number(microseconds / 1e6) + " s";
  if (microseconds >= 1e3) return format_number(microseconds / 1e3) + " ms";
  return format_number(microseconds) + " µs";
}

std::string format_duration(double seconds) {
  if (seconds < 0.95) return fmt::format("{:.2g} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace mpibench
