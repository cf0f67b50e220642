#include "results/csv/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::results::csv {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

template <class T>
std::optional<T> read_whole(std::string_view text) {
  T value{};
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || rest != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Whether this is "1,234" or "12,345,678", with `mark` for the comma.
bool is_grouped(std::string_view text, char mark) {
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

/// The number as C writes it.
std::string in_plain_spelling(std::string_view text, DecimalMark mark) {
  std::string plain(text.starts_with('+') ? text.substr(1) : text);
  for (const std::string_view space : {"\u00a0", "\u202f", "'", "’"}) {
    for (size_t at = 0; (at = plain.find(space, at)) != npos;) plain.replace(at, space.size(), " ");
  }
  plain = std::string(trim(plain));
  if (mark == DecimalMark::unknown) mark = decimal_mark_in(plain);
  if (mark == DecimalMark::unknown && (is_grouped(plain, ',') || is_grouped(plain, '.'))) {
    throw InputError(
        "is ambiguous, since no other number shows which mark is the decimal one; save the file "
        "with commas between cells and decimal points");
  }
  const char decimal = mark == DecimalMark::comma ? ',' : '.';
  const char grouping = mark == DecimalMark::comma ? '.' : ',';
  const std::string whole = plain.substr(0, plain.find(decimal));
  for (const char separator : {grouping, ' '}) {
    if (is_grouped(whole, separator)) std::erase(plain, separator);
  }
  if (plain.find(grouping) != npos && decimal_mark_in(plain) != DecimalMark::unknown) {
    throw InputError(std::string("does not go with this file's decimal mark, '") + decimal + "'");
  }
  std::ranges::replace(plain, decimal, '.');
  return plain;
}

/// A spreadsheet shows 1048576 as 1.05E+06, and saves what it shows. 1e+06, as R writes, is exact.
bool lost_digits(std::string_view text, double value) {
  const size_t exponent = text.find_first_of("eE");
  if (exponent == npos) return false;
  const auto digits = std::ranges::count_if(text.substr(0, exponent), is_digit);
  return digits > 1 && value >= std::pow(10.0, digits);
}

}  // namespace

DecimalMark decimal_mark_in(std::string_view number) {
  const size_t last = number.find_last_of(".,");
  if (last == npos || number.find_first_not_of("0123456789.,eE+- ") != npos) {
    return DecimalMark::unknown;
  }
  bool point = number[last] == '.';
  if (is_grouped(number, number[last])) {
    if (number.find(number[last]) == last) return DecimalMark::unknown;
    point = !point;
  }
  return point ? DecimalMark::point : DecimalMark::comma;
}

double parse_number(std::string_view text, DecimalMark mark) {
  std::optional<double> value;
  if (mark == DecimalMark::point) value = read_whole<double>(text);
  if (!value) value = read_whole<double>(in_plain_spelling(text, mark));
  if (!value || !std::isfinite(*value)) throw InputError("is not a number");
  if (*value < 0) throw InputError("is negative");
  return *value;
}

std::int64_t parse_count(std::string_view text, DecimalMark mark) {
  if (const auto exact = read_whole<std::int64_t>(text); exact && *exact >= 0) return *exact;
  const double value = parse_number(text, mark);
  if (value >= 0x1p53) throw InputError("is out of range");
  if (value != std::floor(value)) throw InputError("is not a whole number");
  if (lost_digits(text, value)) {
    throw InputError("may have been rounded by a spreadsheet; save the column with all its digits");
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace mpibench::results::csv
