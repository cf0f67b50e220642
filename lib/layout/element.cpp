#include "layout/element.hpp"

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "mpibench/mpi.hpp"
#include "support/text.hpp"

namespace mpibench {
namespace {

struct Spelled {
  Element element;
  /// Its other names, separated by spaces, in the form that plain_spelling() gives.
  std::string_view spellings;
};

constexpr int long_double_bytes = sizeof(long double), long_double_alignment = alignof(long double);

/// Sizes are those of 64-bit Linux, and of Fortran's default kinds. Types that C's MPI lacks travel
/// as another of their size.
const std::vector<Spelled>& elements() {
  static const std::vector<Spelled> table{
      {{"i8", 1, 1, MPI_INT8_T},
       "int8 char signed_char character character1 integer1 cchar int_least8 int_fast8"},
      {{"u8", 1, 1, MPI_UINT8_T},
       "uint8 unsigned_char byte bool c_bool cxx_bool logical1 packed cuchar ubyte uint_least8 "
       "uint_fast8"},
      {{"i16", 2, 2, MPI_INT16_T},
       "int16 short short_int signed_short integer2 logical2 cshort int_least16"},
      {{"u16", 2, 2, MPI_UINT16_T},
       "uint16 unsigned_short unsigned_short_int ushort cushort uint_least16 char16"},
      {{"i32", 4, 4, MPI_INT32_T},
       "int32 int signed signed_int integer integer4 logical logical4 wchar fint intc cint "
       "int_least32"},
      {{"u32", 4, 4, MPI_UINT32_T}, "uint32 unsigned unsigned_int uintc cuint uint_least32 char32"},
      {{"i64", 8, 8, MPI_INT64_T},
       "int64 long long_int long_long long_long_int signed_long signed_long_long integer8 logical8 "
       "aint offset count "
       "ptrdiff ssize intptr intmax intp longlong clong clonglong int_least64 int_fast16 "
       "int_fast32 int_fast64"},
      {{"u64", 8, 8, MPI_UINT64_T},
       "uint64 unsigned_long unsigned_long_int unsigned_long_long unsigned_long_long_int size "
       "uintptr uintmax "
       "uintp culong culonglong csize ulong ulonglong uint_least64 uint_fast16 uint_fast32 "
       "uint_fast64"},
      {{"f32", 4, 4, MPI_FLOAT}, "float32 float real real4 real32 single cfloat"},
      {{"f64", 8, 8, MPI_DOUBLE}, "float64 double double_precision real8 real64"},
      {{"c64", 8, 4, MPI_C_FLOAT_COMPLEX},
       "complex64 float_complex c_float_complex c_complex cxx_float_complex complex complex8 "
       "complexf32 csingle"},
      {{"c128", 16, 8, MPI_C_DOUBLE_COMPLEX},
       "complex128 double_complex c_double_complex cxx_double_complex complex16 complexf64"},
      {{"long_double", long_double_bytes, long_double_alignment, MPI_LONG_DOUBLE},
       "longdouble float128"},
      {{"long_double_complex", 2 * long_double_bytes, long_double_alignment,
        MPI_C_LONG_DOUBLE_COMPLEX},
       "c_long_double_complex cxx_long_double_complex clongdouble complex256"},
      {{"f16", 2, 2, MPI_UINT16_T}, "float16 half real2"},
      {{"c32", 4, 2, MPI_UINT32_T}, "complex4 complexf16"},
      {{"i128", 16, 16, MPI_C_DOUBLE_COMPLEX}, "int128 uint128 integer16 logical16"},
      {{"f128", 16, 16, MPI_C_DOUBLE_COMPLEX}, "real16 real128"},
      {{"c256", 32, 16, MPI_C_LONG_DOUBLE_COMPLEX}, "complex32"},
  };
  return table;
}

const Element* find_element(const std::string& word) {
  static const auto by_spelling = [] {
    std::map<std::string, const Element*> all;
    for (const auto& [element, spellings] : elements()) {
      all[std::string(element.name)] = &element;
      for (const std::string& spelling : split(spellings, ' ')) all[spelling] = &element;
    }
    return all;
  }();
  const auto found = by_spelling.find(word);
  return found == by_spelling.end() ? nullptr : found->second;
}

/// In lower case, with '_' between words, and without a library's prefix or C's "_t".
std::string plain_spelling(std::string_view name) {
  static const std::regex blanks("(?:[ _]|\u00a0)+"),
      affixes(R"(^(?:mpi_|mpi\.|std::|np\.|numpy\.|_)|_t$|_$)");
  return std::regex_replace(std::regex_replace(lower(trim(name.substr(0, 80))), blanks, "_"),
                            affixes, "");
}

/// A type with a parameter: `real*8`, `real(kind=8)`, `integer(c_int)`, `Complex{Float64}`.
const Element* find_parametric(const std::string& word) {
  static const std::regex starred(R"(([a-z]+)_?\*_?(\d+))"),
      bracketed(R"(([a-z]+)_?[({<]_?(?:(?:kind|len)_?=_?)?(\w+?)_?[)}>])");
  std::smatch parts;
  if (std::regex_match(word, parts, starred)) {
    // Here the number is bytes, while in `real32` and `complex64` it is bits.
    const Element* element = find_element(parts.str(1) + parts.str(2));
    return element != nullptr && std::to_string(element->size) == parts.str(2) ? element : nullptr;
  }
  if (!std::regex_match(word, parts, bracketed)) return nullptr;
  const std::string type = parts[1], kind = plain_spelling(parts.str(2));
  const Element* named = find_element(kind.starts_with("c_") ? kind.substr(2) : kind);
  if (type != "complex")
    return find_parametric(type + '*' + (named != nullptr ? std::to_string(named->size) : kind));
  // A complex type's kind is that of its two parts.
  const Element* part = named != nullptr ? named : find_parametric("real*" + kind);
  if (part == nullptr || part->name.starts_with('c')) return part;
  if (part->name.starts_with("long_double")) return find_element("long_double_complex");
  return part->name.starts_with('f') ? find_parametric("complex*" + std::to_string(2 * part->size))
                                     : nullptr;
}

}  // namespace

std::optional<std::array<std::string_view, 2>> layout::pair_members(std::string_view name) {
  static const std::map<std::string, std::array<std::string_view, 2>> pairs{
      {"mpi_2int", {"i32", "i32"}},
      {"mpi_short_int", {"i16", "i32"}},
      {"mpi_long_int", {"i64", "i32"}},
      {"mpi_float_int", {"f32", "i32"}},
      {"mpi_double_int", {"f64", "i32"}},
      {"mpi_long_double_int", {"long_double", "i32"}},
      {"mpi_2integer", {"i32", "i32"}},
      {"mpi_2real", {"f32", "f32"}},
      {"mpi_2double_precision", {"f64", "f64"}},
      {"mpi_2complex", {"c64", "c64"}},
      {"mpi_2double_complex", {"c128", "c128"}}};
  const auto found = pairs.find(lower(trim(name)));
  return found == pairs.end() ? std::nullopt : std::optional(found->second);
}

const Element& parse_element(const Value& name) {
  if (const Element* own = find_element(name.text())) return *own;
  if (layout::pair_members(name.text()))
    name.fail("is a pair of two elements, which only a layout can hold");
  const std::string word = plain_spelling(name.text());
  if (const Element* element = find_element(word)) return *element;
  if (const Element* element = find_parametric(word)) return *element;
  if (word == "cdouble") {
    // Julia's Cdouble is C's double, and NumPy's cdouble is complex.
    return *find_element(name.text().find("Cdouble") != std::string::npos ? "f64" : "c128");
  }
  std::vector<std::string> known;
  for (const auto& [element, spellings] : elements()) {
    known.emplace_back(element.name);
    std::ranges::move(split(spellings, ' '), std::back_inserter(known));
  }
  name.fail(unknown_name("element type", name.text(), known) +
            " (docs/reference/layouts.md has the types)");
}

}  // namespace mpibench
