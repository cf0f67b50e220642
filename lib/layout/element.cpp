#include "mpibench/mpi.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace mpibench {
namespace {

struct Spelled {
  Element element;
  std::string_view spellings;  // without "MPI_" and "_t", and with '_' for a space
};

const std::vector<Spelled>& elements() {
  static const std::vector<Spelled> table{
      {{"i8", 1, 1, MPI_INT8_T}, "int8 char signed_char"},
      {{"u8", 1, 1, MPI_UINT8_T}, "uint8 unsigned_char byte bool c_bool"},
      {{"i16", 2, 2, MPI_INT16_T}, "int16 short"},
      {{"i32", 4, 4, MPI_INT32_T}, "int32 int"},
      {{"i64", 8, 8, MPI_INT64_T}, "int64 long long_long long_long_int"},
      {{"u64", 8, 8, MPI_UINT64_T}, "uint64 unsigned_long unsigned_long_long size"},
      {{"f32", 4, 4, MPI_FLOAT}, "float32 float"},
      {{"f64", 8, 8, MPI_DOUBLE}, "float64 double double_precision"},
      {{"c64", 8, 4, MPI_C_FLOAT_COMPLEX}, "complex64 float_complex c_float_complex c_complex"},
      {{"c128", 16, 8, MPI_C_DOUBLE_COMPLEX}, "complex128 double_complex c_double_complex"},
  };
  return table;
}

}  // namespace

const Element& parse_element(const Value& name) {
  std::string word = lower(trim(name.text()));
  std::ranges::replace(word, ' ', '_');
  if (word.starts_with("mpi_")) word.erase(0, 4);
  if (word.ends_with("_t")) word.resize(word.size() - 2);
  if (word.ends_with("__complex")) word.erase(word.size() - 9, 1);  // C's `double _Complex`

  std::vector<std::string> known;
  for (const auto& [element, spellings] : elements()) {
    auto words = split(spellings, ' ');
    words.emplace(words.begin(), element.name);
    if (std::ranges::find(words, word) != words.end()) return element;
    known.insert(known.end(), words.begin(), words.end());
  }
  name.fail(unknown_name("element type", name.text(), known));
}

}  // namespace mpibench
