#pragma once

#include <cstdint>
#include <string_view>

namespace mpibench::results::csv {

enum class DecimalMark { unknown, point, comma };

/// What one number gives away about its file: "1,5" does, "1,234" and "12" don't.
DecimalMark decimal_mark_in(std::string_view number);

// These take thousands separators too. They throw InputError with the cause; the caller adds the
// cell and its place.

double parse_number(std::string_view text, DecimalMark mark);
std::int64_t parse_count(std::string_view text, DecimalMark mark);

}  // namespace mpibench::results::csv
