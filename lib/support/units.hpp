#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mpibench {

// The parsers throw InputError with the cause; the caller adds the place.

/// "64", "4KiB", "4k", "1.5 MB", "1e6", "1_000".
std::int64_t parse_size(std::string_view text);
/// Whether a size is written in kB, MB, GB or TB, which are powers of 1000.
bool has_decimal_unit(std::string_view text);
/// "250ms", "2 s", "5min"; the result is in seconds. A bare number is ambiguous, and refused.
double parse_duration(std::string_view text);
/// "2%" or "0.02". A bare number of 1 or more is ambiguous, and refused.
double parse_fraction(std::string_view text);

/// Three significant digits, with no exponent: "0.123", "12.3", "12345".
std::string format_number(double value);
/// "512 B", "4 KiB", "3.94 KiB".
std::string format_bytes(std::int64_t bytes);
/// "0.31 µs", "12.5 ms".
std::string format_time(double microseconds);
/// "4 s", "2 min 5 s", "1 h 10 min".
std::string format_duration(double seconds);

}  // namespace mpibench
